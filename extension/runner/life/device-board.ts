// One of a stepper's two boards, in each form in which a kernel may take it.
import { ensure } from '../../core/base/maps';
import { layoutBytes, poisonByte, type DeviceStepperPlan } from '../../core/life/model/stepper-plan';
import type { Handle, Pointer } from '../device/addon';
import type { Buffers, Device } from '../device/device';

export interface DeviceBoard {
  cells: Pointer;
  /** A table of pointers, if the plan has any use for one. */
  rows?: Pointer;
  /** A buffer of just that, for a copy to or from a variable. */
  copyable: (what: 'cells' | 'address') => Handle;
}

function allocateRows(
  device: Device,
  buffers: Buffers,
  { layout }: DeviceStepperPlan,
  cells: Pointer,
  label: string,
): Pointer {
  const count = (layout.columnMajor ? layout.width : layout.height) + 2 * layout.pad;
  const [first, pitch] = [device.native.address(cells.buffer) + BigInt(cells.offset), layoutBytes(layout) / count];
  const table = BigUint64Array.from({ length: count }, (_, row) => first + BigInt(row * pitch));
  const rows = buffers.allocate(table.byteLength, `the rows of ${label}`);
  device.native.write(rows.buffer, 0, new Uint8Array(table.buffer));
  return rows;
}

export function allocateBoard(device: Device, buffers: Buffers, plan: DeviceStepperPlan, label: string): DeviceBoard {
  const { layout, guardBytes, hasRowTables } = plan;
  const { buffer } = buffers.allocate(layoutBytes(layout) + 2 * guardBytes, label);
  if (guardBytes > 0) device.native.fill(buffer, poisonByte);
  const cells = { buffer, offset: guardBytes };
  const rows = hasRowTables ? allocateRows(device, buffers, plan, cells, label) : undefined;
  const parts = new Map<string, Handle>();
  const copyable: DeviceBoard['copyable'] = (what) =>
    ensure(
      parts,
      what,
      () => (rows && what === 'address' ? buffers.part(rows, 8) : buffers.part(cells, layoutBytes(layout))).buffer,
    );
  return { cells, rows, copyable };
}
