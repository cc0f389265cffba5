// Makes a subject something that Check and Profile can run: one launch, in a process of its own.
import path from 'node:path';
import { Failure } from '../base/failure';
import type { Run } from '../device/run';
import type { ProgramConsole } from '../device/runner';
import { companionsOf, requestFor } from '../project/project';
import type { LaunchPlan } from '../protocol/plan';
import { joinUnits } from '../source/unit';
import type { PlannedSubject } from '../subjects/subject';
import { errorsOf, type Builder, type BuildRequest } from '../toolchain/builder';
import type { Checked } from './checkers';

type Replayed = Pick<PlannedSubject, 'backend' | 'plan' | 'module'>;
type Rebuilding = Pick<BuildRequest, 'probeStride'> & { builder?: Builder };

/** The plan, for its module as the builder makes it. */
export async function rebuilt(
  run: Run,
  { backend, plan, module }: Replayed,
  { builder = backend.checkedBuilder, probeStride }: Rebuilding,
): Promise<{ executable: string; plan: LaunchPlan }> {
  const request = { ...requestFor(run, module.unit), ...module.request, probeStride };
  const build = await builder?.buildModule(request, module.rows);
  const [error] = build ? errorsOf(build) : [];
  if (error)
    throw new Failure(
      'machine',
      'unsupported',
      `This does not build with its accesses traced: ${error.message}`,
      error,
    );
  const executable = build?.product ?? module.path;
  const moved = <T extends { module: string }>(one: T): T =>
    one.module === module.path ? { ...one, module: executable } : one;
  return {
    executable,
    plan: {
      ...plan,
      launches: plan.launches.map(moved),
      call: plan.call && moved(plan.call),
      variables: plan.variables?.map(moved),
      // Guards would hide an overrun from compute-sanitizer.
      buffers: plan.buffers.map((one) => ({ ...one, tools: { ...one.tools, guardBytes: 0 } })),
    },
  };
}

export async function replayOf(
  run: Run,
  replayed: Replayed,
  { console, timeoutSeconds, ...how }: Rebuilding & { console: ProgramConsole; timeoutSeconds: number },
): Promise<Checked> {
  const { unit: own, request } = replayed.module;
  const unit = request.library ? joinUnits(own, await companionsOf(run.aside(), own)) : own;
  const { executable, plan } = await rebuilt(run, replayed, how);
  const replay = { device: await replayed.backend.address(), plan };
  return {
    unit,
    executable,
    command: [],
    async start(changes, streams = console) {
      const program = {
        command: [],
        replay,
        timeoutSeconds,
        folder: path.dirname(unit.file),
        environment: {},
        ...changes,
      };
      const result = await run.runProgram(program, streams);
      run.signal.throwIfAborted();
      return result;
    },
  };
}
