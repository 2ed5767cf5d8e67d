import assert from 'node:assert/strict';
import { aliceHolds, filesBelow } from '../support/installation.ts';
import { type Terminal, repository } from '../support/sandbox.ts';
import { test } from '../support/test.ts';

function failing(repo: Terminal, ...flags: string[]): string[] {
  const { checks } = repo.majordomus('doctor', '--json', ...flags).exits(10).json;
  return checks.filter(({ ok }: { ok: boolean }) => !ok).map(({ name }: { name: string }) => name);
}

test('doctor proves the guard with no commit yet, and changes nothing', () => {
  const repo = repository({});
  repo.write('.git/hooks/pre-commit', '#!/bin/sh\ntouch formatted\n', 0o755);
  assert.deepEqual(failing(repo), ['reference-transaction', 'pre-commit', 'claude']);
  repo.majordomus('init').exits(0);
  aliceHolds(repo);
  const before = filesBelow(repo.cwd);
  assert.match(repo.majordomus('doctor').exits(0).stdout, /All is well/);
  assert.deepEqual(filesBelow(repo.cwd), before);
  repo.sh('rm .git/majordomus/install/paths').exits(0);
  assert.match(repo.majordomus('doctor').exits(10).stdout, /the program is gone/);
  assert.equal(repo.git('status', '--porcelain'), '?? alice.txt');
});

for (const [damage, checks] of Object.entries({
  'chmod -x .git/hooks/reference-transaction': ['reference-transaction', 'pre-commit'],
  'rm .git/hooks/pre-commit': ['pre-commit'],
  'git config core.hooksPath /dev/null': ['reference-transaction', 'pre-commit'],
  'echo : >.git/hooks/majordomus.sh': ['reference-transaction', 'pre-commit'],
  'rm -r .git/majordomus': ['reference-transaction', 'pre-commit', 'claude'],
  'echo {} >.claude/settings.local.json; echo { >.git/majordomus/install/record.json': ['claude'],
})) {
  test(`doctor finds and mends: ${damage}`, () => {
    const repo = repository();
    repo.majordomus('init').exits(0);
    repo.sh(damage).exits(0);
    assert.deepEqual(failing(repo), checks);
    assert.equal(repo.majordomus('doctor', '--fix', '--json').exits(0).json.fixed.length, checks.length);
  });
}

test("doctor --fix mends the git hooks, and leaves the user's own mistakes to the user", () => {
  const repo = repository();
  repo.write('.majordomus.yml', 'ttl: soon\n');
  repo.write('.claude/settings.local.json', '{');
  assert.deepEqual(failing(repo, '--fix'), ['config', 'claude']);
  repo.write('.claude/settings.local.json', '{"disableAllHooks": true}');
  repo.majordomus('init').exits(0);
  assert.match(repo.majordomus('doctor').exits(10).stdout, /sets disableAllHooks/);
});
