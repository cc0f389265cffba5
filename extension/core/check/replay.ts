// Makes a subject something that Check and Profile can run: one launch, in a process of its own.
import path from 'node:path';
import { Failure } from '../base/failure';
import type { Run } from '../device/run';
import type { ProgramConsole } from '../device/runner';
import { requestFor } from '../project/project';
import type { PlannedSubject } from '../subjects/subject';
import { errorsOf, type Builder } from '../toolchain/builder';
import type { Checked } from './checkers';

export async function replayOf(
  run: Run,
  { backend, plan, module }: Pick<PlannedSubject, 'backend' | 'plan' | 'module'>,
  {
    console,
    timeoutSeconds,
    builder = backend.checkedBuilder,
  }: { console: ProgramConsole; timeoutSeconds: number; builder?: Builder },
): Promise<Checked> {
  const { unit } = module;
  const build = await builder?.buildModule({ ...requestFor(run, unit), ...module.request }, module.rows);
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
  const replay = {
    device: await backend.address(),
    plan: {
      ...plan,
      launches: plan.launches.map(moved),
      call: plan.call && moved(plan.call),
      variables: plan.variables?.map(moved),
      // Guards would hide an overrun from compute-sanitizer.
      buffers: plan.buffers.map((one) => ({ ...one, tools: { ...one.tools, guardBytes: 0 } })),
    },
  };
  return {
    unit,
    executable,
    command: [],
    async start(changes, own = console) {
      const request = {
        command: [],
        replay,
        timeoutSeconds,
        folder: path.dirname(unit.file),
        environment: {},
        ...changes,
      };
      const result = await run.runProgram(request, own);
      run.signal.throwIfAborted();
      return result;
    },
  };
}
