// The SDK's own client, connected to `glider mcp` until the test ends.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport, type StdioServerParameters } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';

export const stridedLauncher = `__global__ void pick(const float* x, float* y) { y[threadIdx.x] = x[32 * threadIdx.x]; }
// glider: solve(random(2048), zeros(64))
void solve(const float* x, float* y) { pick<<<1, 64>>>(x, y); }
`;

export async function connectAgent(server: StdioServerParameters) {
  const client = new Client({ name: 'test', version: '1' });
  const transport = new StdioClientTransport({
    ...server,
    env: { ...(process.env as Record<string, string>), ...server.env },
  });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return {
    client,
    pid: transport.pid!,
    async ask(tool: string, given: Record<string, unknown>, options: Parameters<Client['callTool']>[1] = {}) {
      const { content, isError, structuredContent } = await client.callTool(
        { name: `glider_${tool}`, arguments: given },
        { timeout: 170_000, ...options },
      );
      return {
        ...(structuredContent as { verdict?: string; ok?: boolean }),
        isError,
        text: (content[0] as { text: string }).text,
      };
    },
  };
}
