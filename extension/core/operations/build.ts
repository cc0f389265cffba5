import { Failure } from '../failure';
import { cautiousClaims } from '../life/characterise';
import { nearestSize, square } from '../life/claims';
import { plannerFor } from '../life/binding';
import { subjectsOf } from '../life/subjects';
import { planLaunch } from '../run/planner';
import type { Operation } from '../session';
import { prepare, readSource } from './prepare';

/** Compiles a file and checks its directives. It launches nothing. */
export function buildFile(file: string): Operation {
  return async (run) => {
    const prepared = await prepare(run, await readSource(run, file), { mustRun: false });
    if (!prepared) return;
    const { module, directives } = prepared;
    const checks = [
      ...directives.launches.map((launch) => () => planLaunch(launch, module)),
      ...subjectsOf(module, directives).map(({ step }) => () => {
        return step?.launches.map((launch) =>
          plannerFor(module, nearestSize(square(128), cautiousClaims(step, module))).launch(launch),
        );
      }),
    ];
    for (const check of checks) {
      try {
        check();
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        run.fail(error);
      }
    }
  };
}
