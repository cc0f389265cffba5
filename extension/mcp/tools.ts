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
  request: (given: z.infer<z.ZodObject<Shape>>, home: Home) => Request | Promise<Request>,
): Tool {
  const input = z.strictObject(shape);
  return { description, input, request: async (given, home) => request(input.parse(given), home) };
}

const file = z.string().describe('A .cu file under the folder that the server was started in.');
const kernel = z.string().optional().describe('Only this kernel or host function.');
const program = { file, kernel, arguments: z.array(z.string()).default([]).describe("For the file's main.") };
const seconds = z.number().positive().max(3600).optional();

/** With its file found, and the folder in which a program runs. */
async function placed<Given extends { file: string }>(given: Given, home: Home): Promise<Given & { folder: string }> {
  return { ...given, file: await home.resolve(given.file), folder: home.folder };
}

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
    async ({ baseline, accept, ...given }, home) => {
      const request = await placed(given, home);
      return baseline === undefined
        ? { operation: 'run', ...request, accept: accept ? true : undefined, counting: 'unasked' }
        : { operation: 'gate', ...request, files: [request.file], baseline, failOn: [] };
    },
  ),
  check: tool(
    'Find races, bad addresses, missed barriers and missing waits. Needs no GPU.',
    program,
    async (given, home) => ({
      operation: 'check',
      ...(await placed(given, home)),
    }),
  ),
  profile: tool(
    'Say why a kernel is slow: uncoalesced accesses, bank conflicts and divergence, by line. Needs no GPU.',
    program,
    async (given, home) => ({
      operation: 'profile',
      ...(await placed(given, home)),
    }),
  ),
  build: tool("Compile only, and give each kernel's registers and shared memory.", { file }, async (given, home) => ({
    operation: 'build',
    ...(await placed(given, home)),
  })),
  tune: tool(
    'Try each value in the lists of the directives, as in "// glider: let block = 128, 256". It edits nothing.',
    { file, kernel, budgetSeconds: seconds },
    async (given, home) => ({
      operation: 'tune',
      ...(await placed(given, home)),
    }),
  ),
  capture: tool(
    "Run the file's main, and keep one launch of a kernel. run, check, profile and tune then replay it.",
    { ...program, kernel: z.string(), launch: z.int().min(1).optional() },
    async (given, home) => ({ operation: 'capture', ...(await placed(given, home)) }),
  ),
  captures: tool("List the file's captures.", { file }, async (given, home) => ({
    operation: 'captures',
    ...(await placed(given, home)),
  })),
  history: tool("List the earlier times of the file's kernels.", { file }, async (given, home) => ({
    operation: 'history',
    ...(await placed(given, home)),
  })),
  verify: tool('Check every cell of a Game of Life kernel.', { file, kernel }, async (given, home) => ({
    operation: 'verify',
    ...(await placed(given, home)),
  })),
  life: tool(
    'Step a random board with a Game of Life kernel.',
    { file, kernel, generations: z.int().min(0), soup: z.int().min(0).default(1).describe('The seed of the board.') },
    async ({ soup, ...given }, home) => ({ operation: 'life', ...(await placed(given, home)), start: { soup } }),
  ),
  sweep: tool(
    'Time a Game of Life kernel on boards of many sizes.',
    {
      file,
      kernel,
      rungs: z.array(z.enum(rungNames)).default([]),
      largestSide: z.int().min(256).max(65536).optional(),
    },
    async (given, home) => ({ operation: 'sweep', ...(await placed(given, home)) }),
  ),
  doctor: tool('Say which compilers and devices this machine has, and how to mend what fails.', {}, () => ({
    operation: 'doctor',
  })),
};
