//! What a busy classroom does to a server. Each fault would hang or kill a plain tiny_http loop.

use crate::support::*;
use std::io::{Read, Write};
use std::thread;
use std::time::Duration;

fn start() -> Server {
    Folder::with(&[("small.json", &json!([{ "text": "x".repeat(3000) }]).to_string())])
        .serve_capped(256, &[])
}

fn read(name: &str) -> String {
    request("resources/read", json!({ "uri": format!("mcp://{name}") })).to_string()
}

fn post_head(framing: &str) -> String {
    head("POST /mcp", &[JSON, VERSION, framing])
}

fn whole_request(body: &str) -> String {
    post_head(&format!("Content-Length: {}", body.len())) + body
}

#[track_caller]
fn assert_read(reply: &Reply) {
    assert_eq!(reply.json()["result"]["metadata"]["count"], 1, "{}", reply.body);
}

#[track_caller]
fn assert_others_are_served(server: &Server) {
    thread::sleep(Duration::from_millis(100));
    assert_read(&server.connect().send(whole_request(&read("small"))).reply());
}

#[test]
fn a_kept_connection_serves_many_requests_also_sent_at_once() {
    let server = start();
    let mut connection = server.connect();
    (0..40).for_each(|_| assert_read(&connection.send(whole_request(&read("small"))).reply()));
    let pings: String = (0..200)
        .map(|id| {
            whole_request(&json!({ "jsonrpc": "2.0", "id": id, "method": "ping" }).to_string())
        })
        .collect();
    connection.send(pings);
    (0..200).for_each(|id| assert_eq!(connection.reply().json()["id"], id));
}

#[test]
fn a_class_connects_at_once() {
    let server = start();
    for _ in 0..3 {
        let mut class: Vec<_> = (0..60).map(|_| server.connect()).collect();
        for connection in &mut class {
            connection.send(whole_request(&read("small")));
        }
        class.iter_mut().for_each(|connection| assert_read(&connection.reply()));
        // Had the last waited for the first to time out, the first would be closed by now.
        assert_read(&class[0].send(whole_request(&read("small"))).reply());
        drop(class);
        thread::sleep(Duration::from_millis(300));
    }
}

#[test]
fn bodies_may_be_chunked_expected_or_large() {
    let (server, body) = (start(), read("small"));
    let mut connection = server.connect();
    assert_read(
        &connection
            .send(post_head("Transfer-Encoding: chunked"))
            .send(format!("{:x}\r\n{body}\r\n0\r\n\r\n", body.len()))
            .reply(),
    );
    assert_eq!(
        connection
            .send(post_head(&format!("Content-Length: {}\r\nExpect: 100-continue", body.len())))
            .reply()
            .status,
        100
    );
    assert_read(&connection.send(&body).reply());
    assert_read(&connection.send(whole_request(&(body + &" ".repeat(200_000)))).reply());
}

#[test]
fn doubtful_framing_is_refused() {
    let server = start();
    for (framing, status) in [
        ("Transfer-Encoding: gzip", 400),
        ("Transfer-Encoding: chunked\r\nContent-Length: 2", 400),
        ("Content-Length: 2\r\nContent-Length: 3", 400),
        ("Content-Length: -2", 400),
        ("Transfer-Encoding: chunked", 400),
        ("Transfer-Encoding: chunked\r\nConnection: Upgrade", 411),
    ] {
        let reply = server.connect().send(post_head(framing) + "{}\r\n").reply();
        assert_eq!(
            (reply.status, reply.header("Connection")),
            (status, Some("close")),
            "{framing}"
        );
    }
}

#[test]
fn an_offer_to_upgrade_gets_a_plain_answer() {
    let (server, body) = (start(), read("small"));
    let offer = format!(
        "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nContent-Length: {}",
        body.len()
    );
    assert_read(&server.connect().send(post_head(&offer) + &body).reply());
}

#[test]
fn a_stalled_upload_is_dropped_and_freed_when_its_client_goes() {
    if lacks_deadlines() {
        return;
    }
    let server = start();
    let mut stalled = server.connect();
    stalled.send(post_head("Content-Length: 5000") + "{");
    assert_others_are_served(&server);
    stalled.reply().assert_error(408, -32600, &["too slowly"]);
    #[cfg(target_os = "linux")]
    {
        let fewest = || {
            (0..20)
                .map(|_| (thread::sleep(Duration::from_millis(20)), server.open_descriptors()).1)
                .min()
        };
        let held = fewest();
        drop(stalled);
        eventually("its socket is closed", || fewest() < held);
    }
}

#[test]
fn a_dripping_upload_is_dropped() {
    let server = start();
    let mut dripping = server.connect();
    dripping.send(post_head("Content-Length: 5000"));
    let mut socket = dripping.0.get_ref().try_clone().unwrap();
    thread::spawn(move || {
        while socket.write_all(b" ").is_ok() {
            thread::sleep(Duration::from_millis(500));
        }
    });
    assert_others_are_served(&server);
    assert_eq!(dripping.reply().status, 408);
}

#[test]
fn a_request_behind_a_stream_ends_the_stream() {
    let server = start();
    let mut connection = server.connect();
    connection
        .send(head("GET /mcp", &["Accept: text/event-stream"]) + &whole_request(&read("small")));
    assert_others_are_served(&server);
    assert_eq!((connection.reply().status, connection.event()), (200, None));
    assert_read(&connection.reply());
}

#[test]
fn a_stalled_download_is_dropped_with_all_that_it_asked_for() {
    if lacks_deadlines() {
        return;
    }
    let server = start();
    server.folder.write("large.json", json!([{ "text": "x".repeat(12 << 20) }]).to_string());
    server.initialize();
    let mut stalled = server.connect();
    stalled.send(whole_request(&read("large")).repeat(50));
    server.wait_for_log("delivered=false");
    assert_others_are_served(&server);
    assert_eq!(server.wait_for_log("target=mcp://small").matches("target=mcp://large").count(), 1);
}

#[test]
fn three_stalled_uploads_delay_the_others_and_none_is_refused() {
    if lacks_deadlines() {
        return;
    }
    let server = start();
    let mut connections: Vec<_> = (0..9).map(|_| server.connect()).collect();
    let large = whole_request(&(read("small") + &" ".repeat(5000)));
    let stalls = |index: usize| [0, 1, 5].contains(&index);
    for (index, connection) in connections.iter_mut().enumerate() {
        connection.send(if stalls(index) { &large[..large.len() - 4000] } else { &large });
    }
    for (index, connection) in connections.iter_mut().enumerate() {
        assert_eq!(connection.reply().status, if stalls(index) { 408 } else { 200 });
    }
}

#[test]
fn an_upload_that_waited_for_a_stall_goes_before_one_that_appears_after_it() {
    if lacks_deadlines() {
        return;
    }
    let server = start();
    let large = whole_request(&(read("small") + &" ".repeat(5000)));
    let (beginning, rest) = large.split_at(large.len() - 4000);
    let mut stalled = server.connect();
    // The server asks for the body when it begins to wait for it.
    assert_eq!(
        stalled.send(post_head("Content-Length: 5000\r\nExpect: 100-continue")).reply().status,
        100
    );
    let mut waiting = server.connect();
    waiting.send(&large);
    assert_eq!(stalled.reply().status, 408);
    assert_read(&server.connect().send(whole_request(&read("small"))).reply());
    // If the server read this one first, it would time out before the other got its reply.
    let mut late = server.connect();
    late.send(beginning);
    assert_read(&waiting.reply());
    assert_read(&late.send(rest).reply());
}

/// Each call runs until the test lets it end, so a reply can only have been written before the next.
#[test]
fn a_finished_reply_does_not_wait_for_the_next_handler() {
    let server = Folder::with(&[]).serve_with(example("workbench", &[]));
    let mut connections = vec![server.keep_busy(), server.connect(), server.connect()];
    for connection in &mut connections[1..] {
        connection.send(whole_request(&server.waiting_call()));
    }
    let (sender, statuses) = std::sync::mpsc::channel();
    for mut connection in connections {
        let sender = sender.clone();
        thread::spawn(move || sender.send(connection.reply().status));
    }
    for _ in 0..3 {
        std::fs::write(server.folder.path("go"), "").unwrap();
        assert_eq!(statuses.recv_timeout(HANG), Ok(200));
    }
}

#[test]
fn when_many_uploads_stall_the_rest_may_retry() {
    if lacks_deadlines() {
        return;
    }
    let server = start();
    // More at once than tiny_http has idle threads, so that some are stranded behind the rest.
    let mut stalled: Vec<_> = (0..12).map(|_| server.connect()).collect();
    for connection in &mut stalled {
        connection.send(post_head("Content-Length: 5000") + "{");
    }
    assert_others_are_served(&server);
    let mut replies: Vec<_> = stalled.iter_mut().map(Connection::reply).collect();
    replies.sort_by_key(|reply| reply.status);
    let statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    assert_eq!((&statuses[..4], &statuses[8..]), (&[408; 4][..], &[503; 4][..]));
    assert_eq!(replies[8].header("Retry-After"), Some("1"));
    thread::sleep(Duration::from_secs(1));
    assert_read(
        &server.connect().send(whole_request(&(read("small") + &" ".repeat(5000)))).reply(),
    );
}

/// On Windows, a write that has timed out cannot go on.
#[test]
#[cfg(unix)]
fn stalled_downloads_hold_up_nobody_and_end_whole() {
    if lacks_deadlines() {
        return;
    }
    let server = start();
    server.folder.write("large.json", json!([{ "text": "x".repeat(8 << 20) }]).to_string());
    server.initialize();
    let mut stalled: Vec<_> = (0..5).map(|_| server.connect()).collect();
    for connection in &mut stalled {
        connection.send(whole_request(&read("large")));
    }
    eventually("all are begun", || {
        server.wait_for_log("").matches("target=mcp://large").count() == 5
    });
    assert_others_are_served(&server);
    thread::scope(|scope| {
        for connection in &mut stalled {
            scope.spawn(|| assert_read(&connection.reply()));
        }
    });
}

#[test]
fn a_connection_with_many_requests_takes_turns_with_others() {
    let server = Folder::with(&[]).serve_with(example("workbench", &[]));
    let mut greedy = server.connect();
    greedy
        .send(
            whole_request(&request("tools/call", json!({ "name": "nap" })).to_string()).repeat(100),
        )
        .reply();
    server.health();
    assert!(server.wait_for_log("target=/health").matches("target=nap").count() < 10);
}

#[test]
fn clients_vanish_in_mid_request_and_mid_reply() {
    let server = start();
    let request = whole_request(&(read("small") + &" ".repeat(3000)));
    for number in 0..200 {
        let mut client = server.connect();
        // Closing with some of the reply unread resets the connection.
        if number % 2 == 0 {
            client.send(&request).0.get_mut().read_exact(&mut [0]).unwrap();
        } else {
            client.send(&request[..400]);
        }
    }
    assert_others_are_served(&server);
}

#[test]
fn the_sender_of_an_oversized_body_gets_to_read_413() {
    let body = " ".repeat(4 << 20);
    let chunked = format!(
        "{}{:x}\r\n{body}\r\n0\r\n\r\n",
        post_head("Transfer-Encoding: chunked"),
        body.len()
    );
    for request in [whole_request(&body), chunked] {
        // On one server, the second could be sent away for having waited behind the first.
        let server = start();
        server.connect().send(request).reply().assert_error(413, -32600, &["1 MiB"]);
        assert_others_are_served(&server);
    }
}

/// Once that client has gone, a new connection may get the same port.
#[test]
fn a_413_is_not_held_against_the_address_and_port() {
    let server = start();
    let mut connection = server.connect();
    assert_eq!(connection.send(whole_request(&" ".repeat(2 << 20))).reply().status, 413);
    assert_read(&connection.send(whole_request(&read("small"))).reply());
}

#[test]
fn an_absurd_length_is_refused() {
    let server = start();
    for length in
        ["10000000000", "1000000000000000", "18446744073709551615", "99999999999999999999999"]
    {
        assert_eq!(
            server.connect().send(post_head(&format!("Content-Length: {length}"))).reply().status,
            413
        );
    }
    assert_others_are_served(&server);
}

#[test]
#[cfg(target_os = "linux")]
fn the_server_recovers_from_running_out_of_descriptors_with_its_data() {
    // The last descriptor goes to `accept` or to tiny_http's copy of the socket: try both.
    for descriptors in [64, 65] {
        let server = Folder::with(&[("small.json", "[{}]")]).serve_capped(descriptors, &[]);
        server.folder.write("small.json", "broken, so that only the last good version can answer");
        let idle: Vec<_> = (0..60).map(|_| server.connect()).collect();
        thread::sleep(Duration::from_secs(1));
        drop(idle);
        eventually("a client is served", || {
            let mut connection = server.connect();
            connection.send(head("GET /health", &[])).0.read(&mut [0]).is_ok_and(|size| size > 0)
        });
        assert_others_are_served(&server);
    }
}

#[test]
#[cfg(unix)]
fn the_server_survives_being_idle_and_suspended() {
    let (idle, suspended) = (start(), start());
    let signal = |name: &str| {
        let kill = format!("kill -{name} {}", suspended.process.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    };
    signal("STOP");
    // Both must outlast their sockets' timeout, which has passed when a silent connection is closed.
    let mut silent = idle.connect().0.into_inner();
    if !has_deadlines() {
        silent.set_read_timeout(Some(Duration::from_secs(4))).unwrap();
    }
    let _ = std::io::Read::read_to_end(&mut silent, &mut Vec::new());
    signal("CONT");
    assert_others_are_served(&idle);
    assert_others_are_served(&suspended);
}

#[test]
fn a_kept_connection_is_told_to_close_when_it_may_not_last() {
    if lacks_deadlines() {
        return;
    }
    let server = start();
    let mut kept = server.connect();
    assert_eq!(
        kept.send(whole_request(&read("small"))).reply().header("Keep-Alive"),
        Some("timeout=2")
    );
    let mut stalled = server.connect();
    assert_eq!(
        stalled.send(post_head("Content-Length: 9\r\nExpect: 100-continue")).reply().status,
        100
    );
    let late = kept.send(whole_request(&read("small"))).reply();
    assert_read(&late);
    assert_eq!(late.header("Connection"), Some("close"));
    assert_others_are_served(&server);
}
