// Makes a socket that Linux accepts start with no timeouts, as it does on macOS. It also makes
// fsync unsupported, as it is there in a folder on the network.

#define _GNU_SOURCE
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int accept4(int listener, struct sockaddr *peer, socklen_t *size, int flags) {
    int accepted;
    do { // There, a listener's own timeout does not end the wait either.
        accepted = syscall(SYS_accept4, listener, peer, size, flags);
    } while (accepted < 0 && errno == EAGAIN && !(fcntl(listener, F_GETFL) & O_NONBLOCK));
    if (accepted >= 0) {
        struct timeval never = {0};
        setsockopt(accepted, SOL_SOCKET, SO_RCVTIMEO, &never, sizeof never);
        setsockopt(accepted, SOL_SOCKET, SO_SNDTIMEO, &never, sizeof never);
    }
    return accepted;
}

int fsync(int file) {
    (void)file;
    errno = ENOTSUP;
    return -1;
}
