// `glider mcp`: the same requests for a coding agent, over standard input and output, with one warm runner.
import { once } from 'node:events';
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { McpServer, type CallToolResult, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { version } from '../../package.json';
import { Failure, fileProblemOf } from '../core/base/failure';
import { isInside } from '../core/base/files';
import type { Settings } from '../core/base/settings';
import type { Output } from '../core/protocol/calls';
import { emptyReport, reportOfFailure } from '../core/report/reducer';
import type { Report } from '../core/report/report';
import { Gateway } from '../core/requests/gateway';
import { answerOf } from './answer';
import { tools, type Home, type Tool } from './tools';

const progressMs = 1000;
const mostPrinted = 10_000;

const instructions =
  'Each answer starts with its verdict. OK says what an output was held against, if anything. A time that is marked "emulated" says nothing of a GPU: go by the counts there.';

async function homeAt(start: string): Promise<Home> {
  const folder = await realpath(start);
  return {
    folder,
    async resolve(name) {
      const outside = new Failure(
        'input',
        'bad-file',
        `${name} is outside ${folder}, the only folder that this server runs files in.`,
      );
      const file = await realpath(path.resolve(folder, name)).catch((error: unknown) => {
        if (!isInside(folder, path.resolve(folder, name))) throw outside;
        throw new Failure('input', 'bad-file', `Cannot read ${name}: ${fileProblemOf(error)}.`);
      });
      if (!isInside(folder, file)) throw outside;
      return file;
    },
  };
}

function stageOf({ device, build, kernels = [], tunings }: Report): string {
  if (tunings) return `${tunings.flatMap(({ settings }) => settings).length} settings tried`;
  const timed = kernels.filter(({ time }) => time).length;
  return timed > 0 ? `${timed} timed` : build ? `running on ${device?.name ?? 'the device'}` : 'building';
}

/** Ends when the client closes its end, or `stopped` aborts. */
export async function serve(distFolder: string, settings: Settings, stopped: AbortSignal): Promise<void> {
  const home = await homeAt(process.cwd());
  const shorten = (file: string): string => (isInside(home.folder, file) ? path.relative(home.folder, file) : file);
  let printed = '';
  const onOutput = ({ text }: Output): void => {
    printed = (printed + text).slice(-mostPrinted);
  };
  // Whoever starts the server in a folder has chosen to run its files.
  const gateway = new Gateway({ distFolder, onKernelOutput: onOutput }, () => true);
  /** Calls take turns, so that none disturbs another's times. */
  let turn: Promise<unknown> = Promise.resolve();

  const call = async (tool: Tool, given: unknown, { mcpReq }: ServerContext): Promise<CallToolResult> => {
    const [signal, progressToken] = [mcpReq.signal, mcpReq._meta?.progressToken];
    let [latest, progress] = [emptyReport, 0];
    const tell = (): void => {
      if (progressToken === undefined || signal.aborted) return;
      const params = { progressToken, progress: progress++, message: stageOf(latest) };
      mcpReq.notify({ method: 'notifications/progress', params }).catch(() => undefined);
    };
    tell();
    const timer = setInterval(tell, progressMs);
    const answering = turn.then(async () => {
      signal.throwIfAborted();
      printed = '';
      const options = { settings, signal, console: { onOutput }, onReport: (report: Report) => (latest = report) };
      const report = await tool.request(given, home).then(
        (request) => gateway.perform(request, options),
        (error: unknown) => {
          if (error instanceof Failure) return reportOfFailure(error);
          throw error;
        },
      );
      return answerOf(report, printed, shorten);
    });
    turn = answering.catch(() => undefined);
    const { verdict, isSuccess, text } = await answering.finally(() => {
      clearInterval(timer);
    });
    return {
      content: [{ type: 'text', text }],
      structuredContent: { verdict, ok: isSuccess, text },
      isError: !isSuccess,
    };
  };

  const connection = serveStdio(() => {
    const server = new McpServer({ name: 'glider', version }, { instructions });
    for (const [name, tool] of Object.entries(tools))
      server.registerTool(
        `glider_${name}`,
        { description: tool.description, inputSchema: tool.input },
        (given, context) => call(tool, given, context),
      );
    return server;
  });
  await once(process.stdin, 'end', { signal: stopped }).catch(() => undefined);
  await connection.close();
  await gateway.dispose();
}
