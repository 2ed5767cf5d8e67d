import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from './sandbox.ts';

export const TOOLS = process.env.MAJORDOMUS_TEST_TOOLS ?? join(PROJECT, '.cache');

/** A program that `.ci/install` put in place. A missing one fails the test; nothing is skipped. */
export function tool(path: string) {
  assert.ok(existsSync(join(TOOLS, path)), `${path} is not installed: run "bash .ci/install"`);
  return join(TOOLS, path);
}
