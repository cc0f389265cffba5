import { expect, test } from 'vitest';
import { formatBytes, formatDuration, formatRate } from '../../extension/core/base/format';
import { frameBytes, mostFrameBytes, windowFor } from '../../extension/core/life/model/frame';
import { Pace } from '../../extension/core/life/viewer/pace';
import { summarise } from '../../extension/core/measure/statistics';
import { emptyReport, reduce, type ReportEvent } from '../../extension/core/report/reducer';
import { describeResult } from '../../extension/core/text/describe';
import { formatResults } from '../../extension/core/text/report-text';

test('the first error decides the exit status, and a kernel gathers its fields', () => {
  const events: ReportEvent[] = [
    { type: 'diagnostic', blame: 'code', diagnostic: { severity: 'warning', code: 'a', message: 'a' } },
    { type: 'kernel', kernel: { name: 'k', registers: 8 } },
    { type: 'diagnostic', blame: 'machine', diagnostic: { severity: 'error', code: 'b', message: 'b' } },
    { type: 'diagnostic', blame: 'code', diagnostic: { severity: 'error', code: 'c', message: 'c' } },
    { type: 'diagnostic', blame: 'code', diagnostic: { severity: 'error', code: 'c', message: 'c' } },
    { type: 'kernel', kernel: { name: 'k', launches: 2 } },
  ];
  expect(events.slice(0, 2).reduce(reduce, emptyReport).ok).toBe(true);
  const { ok, exitStatus, diagnostics, kernels } = events.reduce(reduce, emptyReport);
  expect([ok, exitStatus, diagnostics.length, kernels]).toEqual([
    false,
    3,
    3,
    [{ name: 'k', registers: 8, launches: 2 }],
  ]);
});

test('samples come to a median and a spread that an outlier does not move', () => {
  const time = summarise([74_400, 73_800, 900_000, 74_100, 73_500], 'events');
  expect(time).toEqual({ method: 'events', medianNs: 74_100, minNs: 73_500, iqrNs: 600, samples: 5 });
  expect(describeResult({ name: 'k', time })).toEqual(['74.1 µs ±0.3']);
  expect(describeResult({ name: 'k', time: { ...time, method: 'emulated' } })).toEqual(['74.1 µs ±0.3 (emulated)']);
});

test("the text lists a library's kernel only if it ran", () => {
  const kernels = [
    { name: 'mine', file: '/a.cu' },
    { name: 'unused', file: '/cub.cuh' },
    { name: 'used', file: '/cub.cuh', launches: 1 },
  ];
  const lines = formatResults({ ...emptyReport, sources: ['/a.cu'], kernels }, String);
  expect(lines.map((line) => line.split(' ')[0])).toEqual(['mine', 'used']);
});

test('numbers keep three digits', () => {
  expect([5, 999_700, 1_234_567, 5e12].map(formatDuration)).toEqual(['5 ns', '1.00 ms', '1.23 ms', '5000 s']);
  expect([formatRate(1.9e11, 'cells'), formatBytes(49152)]).toEqual(['190 G cells/s', '48.0 KiB']);
});

test("a frame's size follows the panel, and not the board", () => {
  for (const side of [8, 1024, 65536]) {
    for (const pixelsPerCell of [0.01, 0.4, 1, 30]) {
      const view = { x: -3, y: 5, width: 3840 / pixelsPerCell, height: 2160 / pixelsPerCell, pixelsPerCell };
      expect(frameBytes(windowFor(view, { width: side, height: side }))).toBeLessThanOrEqual(mostFrameBytes);
    }
  }
});

test('a board keeps to its speed, and does not race to catch up after a stall', () => {
  let nowMs = 0;
  const pace = new Pace(30, () => nowMs);
  let played = 0;
  for (; nowMs <= 2000; nowMs += 10) {
    const due = pace.due(1);
    if (due > 0) pace.played(due);
    played += due;
  }
  expect(Math.abs(played - 60)).toBeLessThanOrEqual(1);
  expect(pace.rate).toBeCloseTo(30, 0);
  nowMs += 60_000;
  expect(pace.due(1)).toBeLessThan(10);
});

test('a result that must be short loses its filler, then its figures, and never a verdict', () => {
  const time = { method: 'cupti', medianNs: 75_500, minNs: 75_000, iqrNs: 600, samples: 200 } as const;
  const baseline = { id: 'a', at: '', isPinned: false, isLatest: true, medianNs: 151_000 };
  const kernel = { name: 'add', time, rates: { bytesPerSecond: 2.7e12 } };
  const same = { ...kernel, comparison: { verdict: 'same', speedup: 1, isSameCode: true, baseline } } as const;
  const slower = { ...kernel, comparison: { verdict: 'slower', speedup: 0.5, baseline } } as const;
  expect(describeResult(same)).toEqual(['75.5 µs ±0.3', 'same code as the last run', '2.70 TB/s']);
  expect(describeResult(same, 30)).toEqual(['75.5 µs ±0.3', '2.70 TB/s']);
  expect(describeResult(slower, 0)).toEqual(['75.5 µs ±0.3', '2.00× slower than the last run']);
});
