// The licences of the code that is built into dist/.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fail, root } from './project.mjs';

/** Their headers are compiled into the addon. */
const inAddon = ['node-addon-api', 'node-api-headers'];

/** The MCP SDK has copies of these inside its own files, without their licences. */
const inSdk = ['ajv', 'ajv-formats', 'content-type', 'fast-deep-equal', 'fast-uri', 'json-schema-traverse'];

/** @param {string} name */
function noticeOf(name) {
  const folder = path.join(root, 'node_modules', name);
  const files = readdirSync(folder).filter((file) => /licen[cs]e|notice/i.test(file));
  if (files.length === 0) fail(`${name} is bundled, and has no licence file.`);
  const texts = files.map((file) => readFileSync(path.join(folder, file), 'utf8').replaceAll('\r', '').trim());
  return [`===== ${name} =====`, ...texts].join('\n\n');
}

/** @param {string} dist @param {import('esbuild').Metafile[]} bundles */
export function writeNotices(dist, bundles) {
  const inputs = bundles.flatMap((bundle) => Object.keys(bundle.inputs));
  const bundled = inputs.flatMap((file) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []);
  const notices = [...new Set([...bundled, ...inAddon, ...inSdk])].sort().map(noticeOf);
  writeFileSync(
    path.join(dist, 'THIRD-PARTY-NOTICES.txt'),
    `${['Glider includes the following software.', ...notices].join('\n\n')}\n`,
  );
}
