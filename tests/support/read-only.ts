import { execFileSync, spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';

export const awkwardName = 'Mes outils préférés';

/** Root ignores permissions, unless it gives that right up. */
export const asOrdinaryUser =
  process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-dac_override'] : ['env'];

/** Until the test ends, for a command that is started with `asOrdinaryUser`. */
export function makeReadOnly(folder: string) {
  execFileSync('chmod', ['-R', 'a-w', folder]);
  onTestFinished(() => void execFileSync('chmod', ['-R', 'u+w', folder]));
  const [command, ...words] = [...asOrdinaryUser, 'touch', path.join(folder, 'new')];
  expect(spawnSync(command, words, { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C' } }).stderr).toContain(
    'Permission denied',
  );
}
