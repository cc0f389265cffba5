// A request is plain data: an operation and its options. It is all that a front end can ask of core.
import * as z from 'zod';
import type { ProgramConsole } from '../device/runner';
import { lifeChoices } from '../life/model/directive';
import { rungNames } from '../life/sweep/ladder';
import { buildFile } from '../operations/build';
import { captureLaunch, listCaptures } from '../operations/capture';
import { checkFile } from '../operations/check';
import { buildForDebugging } from '../operations/debug';
import { doctor } from '../operations/doctor';
import { gateFiles } from '../operations/gate';
import { showHistory, showPastSources } from '../operations/history';
import { listFile } from '../operations/listing';
import { profileFile } from '../operations/profile';
import { readValues } from '../operations/read-values';
import { runFile, runFileKernels, runFileProgram } from '../operations/run';
import type { KernelRunOptions } from '../operations/run-kernels';
import { answerSave } from '../operations/save';
import { stepLife } from '../operations/step-life';
import { listDevices, showBuildInputs } from '../operations/survey';
import { sweepLife } from '../operations/sweep';
import { tuneFile } from '../operations/tune';
import { verifyFile } from '../operations/verify';
import { gateVerdicts } from '../report/gate';
import type { Operation } from '../session/session';

/** Lazy, so that it adds nothing to the editor's activation. */
export const requestSchema = z.lazy(() => {
  const [text, flag, number] = [z.string().optional(), z.boolean().optional(), z.number().optional()];
  const [file, count] = [z.string(), z.int().min(0)];
  const accept = z.union([z.string(), z.literal(true)]).optional();
  const counting = z.enum(['asked', 'unasked']).optional();
  const program = { file, arguments: z.array(z.string()), folder: text };
  const request = <Name extends string, Shape extends z.ZodRawShape>(
    name: Name,
    shape: Shape,
  ): z.ZodObject<{ operation: z.ZodLiteral<Name> } & Shape> => z.object({ operation: z.literal(name), ...shape });
  return z.discriminatedUnion('operation', [
    request('doctor', {}),
    request('devices', {}),
    request('buildInputs', { file: text }),
    request('build', { file }),
    request('listing', { file, kind: z.enum(['ptx', 'sass']) }),
    request('debug', { file }),
    request('run', { ...program, kernel: text, accept, counting }),
    request('gate', {
      ...{ files: z.array(file).min(1), arguments: program.arguments, folder: text, kernel: text },
      ...{ baseline: text, failOn: z.array(z.enum(gateVerdicts)) },
    }),
    request('runKernels', { file, insistOn: text, accept, acceptedVersion: text, withPictures: flag, counting }),
    request('runProgram', program),
    request('check', { ...program, kernel: text }),
    request('profile', { ...program, kernel: text, counters: flag }),
    request('save', {
      ...{ file, isAutomatic: flag, mostSeconds: number, withPictures: flag, counting },
      program: z.object({ arguments: program.arguments, input: z.string(), seconds: number }).optional(),
    }),
    request('capture', {
      ...program,
      kernel: z.string(),
      launch: z.int().min(1).optional(),
      command: z.string().trim().min(1).optional(),
      withPictures: flag,
    }),
    request('captures', { file: text, remove: text }),
    request('tune', { file, kernel: text, budgetSeconds: number }),
    request('history', { file, pin: text, unpin: accept }),
    request('pastSources', { file, id: z.string() }),
    request('values', { file, series: z.string(), origin: z.tuple([count, count]) }),
    request('verify', { file, kernel: text }),
    request('life', {
      ...{ file: text, kernel: text, generations: count, out: text },
      start: z.union([z.object({ pattern: z.string() }), z.object({ soup: count })]),
      size: z.object({ width: count, height: count }).optional(),
      edges: z.enum(lifeChoices.edges).optional(),
      rule: z.object({ birth: count, survival: count }).optional(),
    }),
    request('sweep', {
      ...{ file: text, kernel: text, budgetSeconds: number, largestSide: count.optional() },
      rungs: z.array(z.enum(rungNames)),
      outputs: z.array(z.string()).optional(),
    }),
  ]);
});

export type Request = z.infer<typeof requestSchema>;

/** The parts of a front end that hear of a run as it goes. */
export interface Listeners extends Pick<KernelRunOptions, 'onJudged'> {
  /** For a program. Absent: it gets no input, and its output is only in the report. */
  console?: ProgramConsole;
}

export function operationOf(
  request: Request,
  { console = { onOutput: () => undefined }, onJudged }: Listeners,
): Operation {
  switch (request.operation) {
    case 'doctor':
      return doctor;
    case 'devices':
      return listDevices;
    case 'buildInputs':
      return showBuildInputs(request.file);
    case 'build':
      return buildFile(request.file);
    case 'listing':
      return listFile(request.file, request.kind);
    case 'debug':
      return buildForDebugging(request.file);
    case 'run':
      return runFile(request.file, { ...request, console });
    case 'gate':
      return gateFiles(request);
    case 'runKernels':
      return runFileKernels(request.file, { ...request, isAsked: true, defersWhole: true, onJudged });
    case 'runProgram':
      return runFileProgram(request.file, { ...request, console });
    case 'check':
      return checkFile(request.file, { ...request, console });
    case 'profile':
      return profileFile(request.file, { ...request, console });
    case 'save':
      return answerSave(request.file, {
        ...request,
        defersWhole: true,
        onJudged,
        onOutput: console.onOutput.bind(console),
      });
    case 'capture':
      return captureLaunch(request.file, { ...request, console });
    case 'captures':
      return listCaptures(request);
    case 'tune':
      return tuneFile(request.file, request);
    case 'history':
      return showHistory(request.file, request);
    case 'pastSources':
      return showPastSources(request.file, request.id);
    case 'values':
      return readValues(request.file, request.series, request.origin);
    case 'verify':
      return verifyFile(request.file, request.kernel);
    case 'life':
      return stepLife(request);
    case 'sweep':
      return sweepLife(request);
  }
}
