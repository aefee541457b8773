// Measures what the chart draws, against whole answers that are worked out here from the records.

import assert from "node:assert/strict";
import { test } from "node:test";
import { chartHost, WIDTHS } from "./chart-host.js";

let seed = 7;
function random(below) {
  seed = (seed * 48271) % 2147483647;
  return seed % below;
}
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const monthAt = (index) => `${2022 + Math.floor(index / 12)}-${String((index % 12) + 1).padStart(2, "0")}`;
const dayAt = (index) => new Date(Date.UTC(2024, 1, 15 + index)).toISOString().slice(0, 10);
const named = (values) => values.map((v, index) => ({ name: `g${index}`, v }));

const SALES = times(400, (index) => ({
  country: index % 50 === 9 ? null : `Land ${String.fromCharCode(65 + random(8), 97 + random(8))}`,
  year: 1930 + 2 * random(30) + (random(3) === 0 ? 31 : 0),
  at: index === 5 ? null : `${monthAt([0, 1, 2, 5, 6, 9, 13, 14, 20][random(9)])}-1${random(9)}`,
  day: dayAt([0, 1, 4, 13, 15, 16, 30][random(7)]),
  size: [10, 9, -2, 100, 2.5][random(5)],
  kind: ["b", "a"][random(2)],
  n: random(200) - 60,
}));
const COMMON = { table: "sales", metrics: [{ op: "count" }, { op: "sum", field: "n" }, { op: "avg", field: "n" }] };

/** Gives the count, the sum and the average of each group, in the order of their first records. */
function wholeAnswer(labelOf, records = SALES) {
  const groups = new Map();
  for (const record of records) {
    const [count, sum] = groups.get(labelOf(record)) ?? [0, 0];
    groups.set(labelOf(record), [count + 1, sum + record.n, (sum + record.n) / (count + 1)]);
  }
  return [...groups];
}

function assertNear(drawn, wanted, tolerance, what) {
  assert.ok(Math.abs(drawn - wanted) <= tolerance, `${what}: ${drawn} should be ${wanted}`);
}

/** `wanted` has each row's label and figures, in order. */
function assertBars({ rows, width, isSpanish }, wanted) {
  const none = isSpanish ? "sin valor" : "no value";
  assert.deepEqual(
    rows.map(({ label }) => label),
    wanted.map(([label]) => String(label ?? none)),
  );
  for (const metric of wanted[0][1].keys()) {
    const values = wanted.map(([, figures]) => figures[metric]);
    const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
    const scale = rows[0].tracks[metric].width / (high - low);
    assert.ok(rows[0].tracks[metric].width >= 110, `the bars have room at ${width} px`);
    for (const [index, { bars }] of rows.entries()) {
      assertNear(bars[metric].width, Math.abs(values[index]) * scale, 0.1, `a length at ${width} px`);
      assertNear(
        bars[metric].left,
        rows[0].tracks[metric].left + (Math.min(values[index], 0) - low) * scale,
        0.1,
        "a start",
      );
    }
  }
}

function numberIn(text, isSpanish) {
  const digits = isSpanish ? text.replaceAll(".", "").replace(",", ".") : text.replaceAll(",", "");
  return Number(digits.replace("≈", ""));
}

/** Reads a line by its own axes. `wanted` has a value, or undefined for a gap, for each of the periods. */
function assertLine({ ticks, labels, steps, dots }, isSpanish, periods, wanted) {
  assert.deepEqual([labels[0].text, labels.at(-1).text], [periods[0], periods.at(-1)]);
  const x = (index) => labels[0].x + ((labels.at(-1).x - labels[0].x) * index) / (periods.length - 1);
  for (const [index, label] of labels.entries()) {
    assertNear(label.x, x(periods.indexOf(label.text)), 0.01, label.text);
    assert.ok(index === 0 || labels[index - 1].right < label.left, "labels do not overlap");
  }
  const [low, high] = [ticks[0], ticks.at(-1)].map(({ text }) => numberIn(text, isSpanish));
  const y = (value) => ticks[0].y + ((ticks.at(-1).y - ticks[0].y) * (value - low)) / (high - low);
  const known = [...wanted.keys()].filter((index) => wanted[index] !== undefined);
  assert.equal(steps.length, known.length);
  for (const [place, index] of known.entries()) {
    assert.equal(steps[place].isJoined, wanted[index - 1] !== undefined, periods[index]);
    assertNear(steps[place].x, x(index), 0.01, periods[index]);
    assertNear(steps[place].y, y(wanted[index]), 0.01, periods[index]);
    if (wanted[index] !== 0) assert.ok(dots.some((dot) => dot.x === steps[place].x && dot.y === steps[place].y));
  }
}

test("the chart is true of the whole answer, or says which part it shows", async (t) => {
  const LONG = "Una etiqueta muy larga, que no cabe en una línea ".repeat(3) + "x".repeat(70);
  const show = await chartHost(t, {
    sales: SALES,
    paged: { total: 900, results: SALES },
    long: times(300, (index) => ({ name: `${LONG}${"ab"[index % 2]}${index}`, n: 1 + random(99) })),
    close: named([1.0001, 1.0002, 1.00021]),
    tiny: named([3e-9, 0.00004, 0.000012345]),
    huge: '[{"name":"g0","v":9007199254740993},{"name":"g1","v":9007199254740992},{"name":"g2","v":4e30}]',
    years: named([1955, 2001]),
    memory: named(["16 GB", "4 GB", "8 GB"]),
    weights: named(["2 kg", "800 g"]),
    titles: named(["Emma", "Ana"]),
    dayFirst: named(["31/01/2025", "02/12/2024", "01/02/2025"]),
    inWords: named(["2 de marzo de 2025", "15 de enero de 2025", "1 de diciembre de 2024"]),
    commas: named(["10,5", "9,25", "100"]),
    clock: named(["2:30 PM", "9:05 AM", "12:10 AM"]),
    ages: named(["13-17", "65+", "9-12"]),
  });

  await t.test("a part is a ranking only if the server ranked it", async () => {
    const all = wholeAnswer(({ country }) => country);
    const ranked = (metric, sign) => all.toSorted((a, b) => sign * (a[1][metric] - b[1][metric]));
    const total = all.length;
    assert.ok(total > 50);
    for (const [more, wanted, english, spanish] of [
      [{ limit: 100 }, ranked(0, -1), `All ${total} groups`, `Están los ${total} grupos`],
      [{}, all.slice(0, 50), `1–50 of ${total}.*not a ranking`, `1–50 de ${total}.*no es una clasificación`],
      [{ offset: 55 }, all.slice(55), `56–${total} of.*not a ranking`, `56–${total} de.*no es una clasificación`],
      [
        { sort: "SUM_N", descending: "true", limit: 5 },
        ranked(1, -1).slice(0, 5),
        "1–5 .*descending order of sum of n",
        "1–5 .*descendente de suma de n",
      ],
      [{ sort: "avg_n", offset: 3, limit: 4 }, ranked(2, 1).slice(3, 7), "4–7 .*ascending", "4–7 .*ascendente"],
    ]) {
      for (const drawn of await show({ ...COMMON, groupBy: '["country"]', ...more })) {
        assertBars(drawn, wanted);
        assert.match(drawn.text, new RegExp(drawn.isSpanish ? spanish : english));
        for (const [index, { numbers }] of drawn.rows.entries()) {
          for (const [metric, text] of numbers.entries()) {
            assertNear(
              numberIn(text, drawn.isSpanish),
              wanted[index][1][metric],
              text.startsWith("≈") ? 0.0051 : 1e-12,
              text,
            );
          }
        }
      }
    }
    for (const { text } of await show({ ...COMMON, groupBy: ["country"], offset: 500 })) {
      assert.match(text, /past the last group|después del último grupo/);
    }
    for (const { rows, text } of await show({ table: "long", groupBy: ["name"], limit: 1000 })) {
      assert.ok(rows.length < 300 && rows[0].label === `${LONG}a0`);
      assert.match(text, new RegExp(`1–${rows.length} (of|de) 300`));
    }
  });

  await t.test("a period with no group is 0 only where that is known", async () => {
    const years = {
      groupBy: "year",
      every: times(100, (index) => String(1930 + index)),
      of: ({ year }) => String(year),
    };
    const months = { groupBy: "at.month", every: times(24, monthAt), of: ({ at }) => at?.slice(0, 7) };
    const days = { groupBy: "day", every: times(31, dayAt), of: ({ day }) => day };
    const [always, never] = [() => true, () => false];
    const some = ["2022-01", "2022-04", "2022-07"];
    const newest = (all) => all.toSorted((a, b) => b[0] - a[0]).slice(2, 22);
    for (const [unit, more, isZero, isKept = always, pageOf = (all) => all] of [
      [years, { limit: 100 }, always],
      [years, { limit: 20 }, never, always, (all) => all.slice(0, 20)],
      [years, { sort: "year", descending: true, offset: 2, limit: 20 }, always, always, newest],
      [months, {}, always],
      [months, { table: "paged" }, never],
      [
        months,
        { where: [{ field: "at.month", op: "ne", value: "2022-06" }] },
        (m) => m !== "2022-06",
        (m) => m !== "2022-06",
      ],
      [
        months,
        { where: [{ field: "at.month", op: "in", values: some }] },
        (m) => some.includes(m),
        (m) => some.includes(m),
      ],
      [months, { where: [{ field: "at", op: "gte", value: "2022-03-01" }] }, always, (m) => m >= "2022-03"],
      [days, {}, always],
      [days, { where: [{ field: "day.month", value: "2024-02" }] }, always, (day) => day < "2024-03"],
    ]) {
      const page = new Map(pageOf(wholeAnswer(unit.of).filter(([label]) => label && isKept(label))));
      const labels = [...page.keys()].sort();
      const periods = unit.every.filter((period) => period >= labels[0] && period <= labels.at(-1));
      assert.ok(periods.length > page.size, "the data has gaps");
      for (const { lines, isSpanish, text } of await show({ ...COMMON, groupBy: [unit.groupBy], ...more })) {
        assert.equal(lines.length, 3);
        for (const [metric, line] of lines.entries()) {
          const wanted = periods.map(
            (period) => page.get(period)?.[metric] ?? (metric < 2 && isZero(period) ? 0 : undefined),
          );
          assertLine(line, isSpanish, periods, wanted);
        }
        if (unit === months && !more.where)
          assert.match(text, isSpanish ? /«sin valor» no tiene fecha/ : /“no value” has no date/);
      }
    }
  });

  await t.test("numbers and dates are in their own order", async () => {
    const sums = new Map(wholeAnswer(({ kind, size }) => `${kind} · ${size}`));
    const labels = ["a", "b"].flatMap((kind) => [-2, 2.5, 9, 10, 100].map((size) => `${kind} · ${size}`));
    for (const drawn of await show({ ...COMMON, groupBy: ["kind", "size"] })) {
      assertBars(
        drawn,
        labels.map((label) => [label, sums.get(label)]),
      );
    }
    for (const [table, ...wanted] of [
      ["dayFirst", "02/12/2024", "31/01/2025", "01/02/2025"],
      ["inWords", "1 de diciembre de 2024", "15 de enero de 2025", "2 de marzo de 2025"],
      ["commas", "9,25", "10,5", "100"],
      ["clock", "12:10 AM", "9:05 AM", "2:30 PM"],
      ["memory", "4 GB", "8 GB", "16 GB"],
      ["ages", "9-12", "13-17", "65+"],
    ]) {
      for (const drawn of await show({ table, groupBy: ["v"] }))
        assertBars(
          drawn,
          wanted.map((label) => [label, [1]]),
        );
    }
  });

  await t.test("a figure reads as what it is", async () => {
    for (const [table, sizes, english, spanish = english] of [
      ["close", [1.0001, 1.0002, 1.00021], "1.0001|1.0002|1.00021", "1,0001|1,0002|1,00021"],
      ["tiny", [3e-9, 0.00004, 0.000012345], "3.00E-9|0.00004|≈\u00a00.0000123", "3,00E-9|0,00004|≈\u00a00,0000123"],
      [
        "huge",
        [9e15, 9e15, 4e30],
        "9,007,199,254,740,993|9,007,199,254,740,992|4E30",
        "9.007.199.254.740.993|9.007.199.254.740.992|4E30",
      ],
      ["years", [1955, 2001], "1955|2001"],
      ["memory", [16, 4, 8], "16 GB|4 GB|8 GB"],
      ["titles", undefined, "Emma|Ana"],
    ]) {
      for (const drawn of await show({
        table,
        groupBy: ["name"],
        metrics: [{ op: "max", field: "v" }],
        sort: "name",
      })) {
        assert.equal(drawn.rows.flatMap(({ numbers }) => numbers).join("|"), drawn.isSpanish ? spanish : english);
        if (sizes)
          assertBars(
            drawn,
            sizes.map((size, index) => [`g${index}`, [size]]),
          );
        else
          assert.deepEqual(
            drawn.rows.flatMap(({ bars }) => bars),
            [],
          );
      }
    }
    for (const { rows, text } of await show({
      table: "weights",
      groupBy: ["v.unit"],
      metrics: [{ op: "sum", field: "v" }],
    })) {
      assert.deepEqual(
        rows.map(({ numbers, bars }) => [numbers, bars]),
        [
          [["2"], []],
          [["800"], []],
        ],
      );
      assert.match(text, /no common scale|no tienen una escala común/);
    }
  });

  await t.test("conditions and notes are in the host's language", async () => {
    const where = [
      { field: "kind", op: "ne", value: "cancelled" },
      { field: "size", op: "in", values: [9, 10] },
      { field: "n", op: "lt", value: 0, not: true },
      { field: "day", op: "gt", value: "2024-02-01" },
      { field: "country", op: "present" },
    ];
    const all = await show({ table: "paged", groupBy: ["kind"], where });
    assert.equal(all.length, 2 * WIDTHS.length);
    for (const { text, isSpanish } of all) {
      const wanted = isSpanish
        ? [
            "kind no es «cancelled» · size es 9 o 10 · n no es menor que 0 · day es posterior a 2024-02-01 · country tiene valor",
            "una página entre varias",
          ]
        : [
            "kind is not “cancelled” · size is 9 or 10 · n is not less than 0 · day is after 2024-02-01 · country has a value",
            "one page of more",
          ];
      for (const sentence of wanted) assert.ok(text.includes(sentence), text);
      assert.equal(text.includes("one page"), !isSpanish);
    }
  });
});
