// Git's diff and merge, for contents that are in no repository.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeWhole } from '../state/files.ts';
import type { Checkout } from './checkout.ts';
import { type GitResult, tryGit } from './run.ts';

/** Runs git on temporary files with these names and contents. Undefined stands for no file. */
function onFiles(checkout: Checkout, args: string[], files: [name: string, content?: Buffer][]): GitResult {
  const folder = mkdtempSync(join(tmpdir(), 'majordomus-'));
  try {
    for (const [name, content] of files) if (content) writeWhole(join(folder, name), content);
    return tryGit(checkout, [
      '-C',
      folder,
      ...args,
      '--',
      ...files.map(([name, content]) => (content ? name : '/dev/null')),
    ]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function showDifference(checkout: Checkout, path: string, from?: Buffer, to?: Buffer): string {
  const diff = ['diff', '--no-index', '--no-prefix', '--no-color', '--no-ext-diff', '--no-textconv'];
  return onFiles(checkout, diff, [
    [`a/${path}`, from],
    [`b/${path}`, to],
  ]).stdout.toString();
}

/** Both sides' changes to `base` in one content, or undefined if they clash or are not text. */
export function mergeContents(
  checkout: Checkout,
  base: Buffer,
  ours: Buffer,
  theirs: Buffer,
): Buffer | undefined {
  const { ok, stdout } = onFiles(
    checkout,
    ['merge-file', '-p'],
    [
      ['ours', ours],
      ['base', base],
      ['theirs', theirs],
    ],
  );
  return ok ? stdout : undefined;
}
