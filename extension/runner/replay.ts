// Launches one plan, as a program. So Check and Profile can watch a subject as they watch a `main`.
import { readFileSync } from 'node:fs';
import type { Replay } from '../core/protocol/calls';
import { routinesOf } from '../core/protocol/plan';
import { unpack } from '../core/protocol/wire';
import { addon } from './device/addon';
import { Device } from './device/device';
import { faultOf } from './device/fault';
import { runPlan } from './device/plans';

const { device: address, plan } = unpack(readFileSync(process.argv[2] ?? '')) as Replay;
try {
  const device = new Device(new addon.Device(address));
  // A module that is built for an observer starts that as it loads, which must be before anything is allocated.
  for (const { module } of routinesOf(plan)) device.module(module);
  runPlan(device, plan, []);
} catch (error) {
  console.error(faultOf(error).message);
  process.exitCode = 1;
}
addon.flushOutput();
