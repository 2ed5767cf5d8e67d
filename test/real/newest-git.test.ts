import assert from 'node:assert/strict';
import { delimiter } from 'node:path';
import { aliceHolds, assertGuarded, commitOwnFile } from '../support/installation.ts';
import { testNodeStarts } from '../support/node-starts.ts';
import { repository, sandbox } from '../support/sandbox.ts';
import { test } from '../support/test.ts';
import { tool } from '../support/tools.ts';

function withNewestGit() {
  const place = sandbox();
  return place.with({ PATH: [tool('git/bin'), place.env.PATH].join(delimiter) });
}

testNodeStarts(withNewestGit);

test('the guard fires with reftable and SHA-256', () => {
  const place = withNewestGit().with({ GIT_DEFAULT_REF_FORMAT: 'reftable', GIT_DEFAULT_HASH: 'sha256' });
  const repo = repository(undefined, place);
  repo.majordomus('init').exits(0);
  aliceHolds(repo);
  assertGuarded(repo);
  repo.git('switch', '-q', '--detach');
  assertGuarded(repo);
  repo.majordomus('doctor').exits(0);
});

test("a hook in git's config keeps running, and doctor does not set it off", () => {
  const repo = repository(undefined, withNewestGit());
  repo.git('config', 'hook.lint.event', 'pre-commit');
  repo.git('config', 'hook.lint.command', 'echo linted >>../log');
  repo.majordomus('init').exits(0);
  commitOwnFile(repo);
  repo.majordomus('doctor').exits(0);
  assert.equal(repo.read('../log'), 'linted\n');
  aliceHolds(repo);
  assertGuarded(repo);
});
