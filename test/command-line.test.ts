import assert from 'node:assert/strict';
import { sandbox } from './support/sandbox.ts';
import { test } from './support/test.ts';

test('an unknown command exits 2 and is named, in JSON too', () => {
  const { json, stderr } = sandbox().majordomus('frobnicate', '--json').exits(2);
  assert.deepEqual([json.ok, json.error.code], [false, 2]);
  assert.match(stderr, /frobnicate/);
});

test('a value that is not among the choices is named on one line, with the choices', () => {
  const { stderr } = sandbox().majordomus('collision-check', '--fail-on', 'all').exits(2);
  assert.match(stderr, /Invalid values: Argument: fail-on, Given: "all", Choices: "conflict"/);
});
