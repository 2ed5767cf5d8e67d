import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeWhole } from '../state/files.ts';
import type { Checkout } from './checkout.ts';
import { tryGit } from './run.ts';

/** A unified diff between two contents of a path. Undefined stands for no file. */
export function showDifference(checkout: Checkout, path: string, from?: Buffer, to?: Buffer): string {
  const folder = mkdtempSync(join(tmpdir(), 'majordomus-'));
  const side = (name: string, content?: Buffer): string => {
    if (content) writeWhole(join(folder, name, path), content);
    return content ? `${name}/${path}` : '/dev/null';
  };
  try {
    const diff = ['diff', '--no-index', '--no-prefix', '--no-color', '--no-ext-diff', '--no-textconv'];
    return tryGit(checkout, ['-C', folder, ...diff, '--', side('a', from), side('b', to)]).stdout.toString();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
