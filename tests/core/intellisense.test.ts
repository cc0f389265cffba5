import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { intellisenseFiles } from '../../extension/core/project/intellisense';
import { noOptions } from '../../extension/core/source/unit';

const filesWith = (...defines: string[]) => intellisenseFiles(undefined, { ...noOptions, defines }, '/headers');

test("cpptools keeps the user's configurations and comments, and a second set-up replaces only Glider's", () => {
  const own = '{\n\t// Mine.\n\t"configurations": [\n\t\t{\n\t\t\t"name": "CUDA"\n\t\t},\n\t],\n\t"version": 4\n}\n';
  const merged = filesWith('NEW').cpptools.merge(filesWith('OLD').cpptools.merge(own));
  expect(merged).toContain('\t// Mine.\n');
  expect(parse(merged)).toMatchObject({
    configurations: [{ name: 'CUDA' }, { name: 'CUDA (Glider)', defines: ['NEW'] }],
    version: 4,
  });
  expect(() => filesWith().cpptools.merge('{"configurations": [')).toThrow('left it alone');
});

test("clangd keeps the user's fragments, and a second set-up replaces only Glider's", () => {
  const { clangd } = filesWith('NEW');
  const once = `${filesWith('OLD').clangd.merge('Index: {}')}---\nHover: {}\n`;
  expect(clangd.merge(once)).toBe(`Index: {}\n---\nHover: {}\n---\n${clangd.merge('')}`);
});
