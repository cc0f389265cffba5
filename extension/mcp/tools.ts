// The tools that an agent is offered. None takes a command, a compiler, a launch prefix or a file to write.
import * as z from 'zod';
import { rungNames } from '../core/life/sweep/ladder';
import type { Request } from '../core/requests/request';

/** What a tool may use of the server. */
export interface Home {
  folder: string;
  /** Throws unless it is under the folder. */
  resolve(file: string): Promise<string>;
}

export interface Tool {
  description: string;
  input: z.ZodObject;
  request(given: unknown, home: Home): Promise<Request>;
}

function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  request: (given: z.infer<z.ZodObject<Shape>> & { folder: string }) => Request,
): Tool {
  const input = z.strictObject(shape);
  return {
    description,
    input,
    // Every file passes here, so no tool can forget the guard. A program runs in the server's folder.
    async request(raw, home) {
      const given = input.parse(raw);
      const found = 'file' in given && { file: await home.resolve(String(given.file)) };
      return request({ ...given, ...found, folder: home.folder });
    },
  };
}

const file = z.string().describe('A .cu file under the folder that the server was started in.');
const kernel = z.string().optional().describe('Only this kernel or host function.');
const program = { file, kernel, arguments: z.array(z.string()).default([]).describe("For the file's main.") };
const seconds = z.number().positive().max(3600).optional();

export const tools: Record<string, Tool> = {
  run: tool(
    'Compile, run, check and time a CUDA file: its main, or else the kernels that have a directive such as "// glider: add<<<blocks, 256>>>(random(n), zeros(n), n) reference=plain". Outputs and speed are judged against the last run, or against a commit.',
    {
      ...program,
      baseline: z.string().optional().describe('A Git commit to judge against, such as HEAD.'),
      accept: z
        .boolean()
        .optional()
        .describe('Take changed outputs as right from now on. Only if the change is meant.'),
    },
    ({ baseline, accept, ...given }) =>
      baseline === undefined
        ? { operation: 'run', ...given, accept: accept ? true : undefined, counting: 'unasked' }
        : { operation: 'gate', ...given, files: [given.file], baseline, failOn: [] },
  ),
  check: tool('Find races, bad addresses, missed barriers and missing waits. Needs no GPU.', program, (given) => ({
    operation: 'check',
    ...given,
  })),
  profile: tool(
    'Say why a kernel is slow: uncoalesced accesses, bank conflicts and divergence, by line. Needs no GPU.',
    program,
    (given) => ({ operation: 'profile', ...given }),
  ),
  build: tool("Compile only, and give each kernel's registers and shared memory.", { file }, (given) => ({
    operation: 'build',
    ...given,
  })),
  tune: tool(
    'Try each value in the lists of the directives, as in "// glider: let block = 128, 256". It edits nothing.',
    { file, kernel, budgetSeconds: seconds },
    (given) => ({ operation: 'tune', ...given }),
  ),
  capture: tool(
    "Run the file's main, and keep one launch of a kernel. run, check, profile and tune then replay it.",
    { ...program, kernel: z.string(), launch: z.int().min(1).optional() },
    (given) => ({ operation: 'capture', ...given }),
  ),
  captures: tool("List the file's captures.", { file }, (given) => ({ operation: 'captures', ...given })),
  history: tool("List the earlier times of the file's kernels.", { file }, (given) => ({
    operation: 'history',
    ...given,
  })),
  verify: tool('Check every cell of a Game of Life kernel.', { file, kernel }, (given) => ({
    operation: 'verify',
    ...given,
  })),
  life: tool(
    'Step a random board with a Game of Life kernel.',
    { file, kernel, generations: z.int().min(0), soup: z.int().min(0).default(1).describe('The seed of the board.') },
    ({ soup, ...given }) => ({ operation: 'life', ...given, start: { soup } }),
  ),
  sweep: tool(
    'Time a Game of Life kernel on boards of many sizes.',
    {
      file,
      kernel,
      rungs: z.array(z.enum(rungNames)).default([]),
      largestSide: z.int().min(256).max(65536).optional(),
    },
    (given) => ({ operation: 'sweep', ...given }),
  ),
  doctor: tool('Say which compilers and devices this machine has, and how to mend what fails.', {}, () => ({
    operation: 'doctor',
  })),
};
