import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { downloadArchive } from '../../scripts/lib/tools.mjs';
import { useLab } from '../support/project';

const lab = useLab();

test("an editor's archive is unpacked whole, or leaves nothing", async () => {
  lab.write('release/bin/editor', 'the editor');
  const archive = execFileSync('tar', ['-cz', '-C', lab.folder, 'release']);
  const answers: Record<string, Buffer | undefined> = { '/whole': archive, '/cut': archive.subarray(0, 60) };
  const server = createServer(({ url = '' }, response) =>
    response.writeHead(answers[url] ? 200 : 404).end(answers[url]),
  );
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const folder = path.join(lab.folder, 'unpacked');
  const download = (name: string) =>
    downloadArchive(`http://127.0.0.1:${(server.address() as AddressInfo).port}/${name}`, folder);

  await expect(download('absent')).rejects.toThrow('404');
  await expect(download('cut')).rejects.toThrow('not a whole archive');
  expect([existsSync(folder), existsSync(`${folder}.partial`)]).toEqual([false, false]);
  await download('whole');
  expect(readFileSync(path.join(folder, 'bin/editor'), 'utf8')).toBe('the editor');
});
