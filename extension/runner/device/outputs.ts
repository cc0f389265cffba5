// What a launch wrote, summed up for the report.
import type { ColumnOutput, ParamsOf, ResultOf, Summary } from '../../core/protocol/calls';
import { nameOfType } from '../../core/protocol/scalars';
import type { BufferReport } from '../../core/report/report';
import { muted } from './addon';
import { withCaveats } from './caveats';
import type { DeviceColumn } from './columns';
import { Buffers, type Device } from './device';
import { PlacedPlan } from './placed-plan';

const mostMapSide = 128;
const shown = { rows: 12, columns: 8 };

function heatMap(column: DeviceColumn, width: number): BufferReport['map'] {
  const size = { width: Math.min(width, mostMapSide), height: Math.min(column.numbers / width, mostMapSide) };
  const means = column.map(width, size.width, size.height);
  const finite = means.filter(Number.isFinite).sort();
  const [min = 0, max = 0] = [finite[0], finite.at(-1)];
  const levels = Uint8Array.from(means, (mean) =>
    Number.isFinite(mean) ? Math.round((254 * (mean - min)) / (max - min || 1)) : 255,
  );
  return { ...size, min, max, levels: Buffer.from(levels).toString('base64') };
}

/** A buffer with one side is shown in rows too. */
function valuesOf(column: DeviceColumn, [row, left]: [number, number]): BufferReport['values'] {
  const { shape, numbers } = column;
  const width = shape.length > 1 ? (shape.at(-1) ?? 1) : shown.columns;
  const height = Math.ceil(numbers / width);
  const clamp = (at: number, most: number): number => Math.max(0, Math.min(at, most));
  const origin: [number, number] = [clamp(row, height - shown.rows), clamp(left, width - shown.columns)];
  const rows = Array.from({ length: Math.min(shown.rows, height) }, (_, down) => {
    const first = (origin[0] + down) * width + origin[1];
    return column.read(first, Math.min(shown.columns, width, numbers - first));
  });
  return { origin, width, rows };
}

/** Call it before a launch, and what it returns afterwards. */
export function watch(column: DeviceColumn): () => Summary {
  const before = column.buffer.fill.kind === 'zeros' ? undefined : column.sumUp();
  return () => {
    const { checksum, ...after } = column.sumUp();
    const isBlank = after.sumOfSizes === 0 && after.finite + after.marks === column.numbers;
    const isChanged = before ? checksum !== before.checksum : !isBlank;
    return { ...after, isChanged, shift: after.sum - (before?.sum ?? 0) };
  };
}

export function readOutputs(
  device: Device,
  { plan, prints, withPictures, origin, draw }: ParamsOf<'readOutputs'>,
): ResultOf<'readOutputs'> {
  device.requireRoom(PlacedPlan.bytesFor(plan), 'The buffers need');
  using owner = new Buffers(device);
  const placed = new PlacedPlan(device, owner, plan, { draw });
  const watched = placed.memory.flatMap(({ plan: { writable }, columns }, rank) =>
    writable || rank >= plan.buffers.length ? columns.map((column) => ({ rank, column, sumUp: watch(column) })) : [],
  );
  const launch = (): void => {
    placed.launch();
  };
  const { caveats } = withCaveats(device, () => {
    if (prints) launch();
    else muted(launch);
  });
  const outputs = watched.map(({ rank, column, sumUp }): ColumnOutput => {
    const summary = sumUp();
    const { finite, least, most, sum, nans, marks, isChanged } = summary;
    const { name, shape, buffer, numbers } = column;
    const infinities = numbers - finite - nans - marks;
    const pictures = withPictures &&
      (isChanged || buffer.fill.kind === 'zeros') && {
        values: valuesOf(column, origin ?? [0, 0]),
        map: shape.length > 1 ? heatMap(column, shape.at(-1) ?? 1) : undefined,
      };
    const report = {
      ...{ name, buffer: buffer.name, type: nameOfType(column.column.type), shape },
      ...{ min: least, max: most, mean: finite > 0 ? sum / finite : 0, nans, ...(infinities > 0 && { infinities }) },
      ...pictures,
    };
    return { ...summary, rank, type: column.column.type, report };
  });
  return { outputs, caveats };
}
