import assert from 'node:assert/strict';
import { delimiter } from 'node:path';
import { aliceHolds, assertGuarded, commitOwnFile, filesBelow } from '../support/installation.ts';
import { repository, sandbox } from '../support/sandbox.ts';
import { test } from '../support/test.ts';
import { tool } from '../support/tools.ts';

const LINT = 'echo linted >>../log';
const MANAGERS = {
  husky: { install: 'husky', files: { '.husky/pre-commit': `${LINT}\n` } },
  lefthook: {
    install: 'lefthook install',
    files: { 'lefthook.yml': `pre-commit:\n  commands:\n    lint:\n      run: ${LINT}\n` },
  },
  'simple-git-hooks': {
    install: 'simple-git-hooks',
    files: { 'package.json': JSON.stringify({ 'simple-git-hooks': { 'pre-commit': LINT } }) },
  },
  'pre-commit': {
    install: 'pre-commit install',
    files: {
      '.pre-commit-config.yaml': `repos:\n- repo: local\n  hooks:\n  - {id: lint, name: lint, language: system, entry: "sh -c '${LINT}'"}\n`,
    },
  },
};

function project(files: Record<string, string>, git: string) {
  const place = sandbox();
  const folders = [...(git === 'newest' ? [tool('git/bin')] : []), tool('hook-managers/node_modules/.bin')];
  return repository(
    files,
    place.with({ PATH: [...folders, place.env.PATH, tool('pre-commit/bin')].join(delimiter) }),
  );
}

for (const [name, { install, files }] of Object.entries(MANAGERS)) {
  for (const git of ['system', 'newest']) {
    test(`${name} before us, on the ${git} git: both run, and uninstall puts its hooks back`, () => {
      const repo = project(files, git);
      repo.sh(install).exits(0);
      const before = filesBelow(repo.cwd);
      repo.majordomus('init').exits(0);
      repo.majordomus('uninstall').exits(0);
      assert.deepEqual(filesBelow(repo.cwd), before);
      repo.majordomus('init').exits(0);
      assert.equal(repo.git('status', '--porcelain'), '');
      aliceHolds(repo);
      assertGuarded(repo);
      commitOwnFile(repo);
      assert.equal(repo.read('../log'), 'linted\n');
    });

    test(`${name} after us and again, on the ${git} git: the next command mends it, in a new worktree too`, () => {
      const repo = project(files, git);
      repo.majordomus('init').exits(0);
      for (const log of ['linted\n', 'linted\nlinted\n']) {
        repo.sh(install).exits(0);
        aliceHolds(repo);
        assertGuarded(repo);
        commitOwnFile(repo);
        assert.equal(repo.read('../log'), log);
      }
      repo.git('worktree', 'add', '-q', '../linked');
      const linked = repo.in('../linked');
      aliceHolds(linked, 'linked.txt');
      assertGuarded(linked, 'linked.txt');
      assert.equal(linked.git('status', '--porcelain'), '?? linked.txt');
      repo.majordomus('doctor').exits(0);
      repo.majordomus('uninstall', '--purge').exits(0);
      assert.equal(repo.sh('grep -rl majordomus .git/hooks .git/config .husky ../linked/.husky').stdout, '');
    });
  }
}

for (const name of ['husky', 'lefthook', 'pre-commit'] as const) {
  test(`the guard needs no mending after ${name} reinstalls its hooks`, () => {
    const repo = project(MANAGERS[name].files, 'system');
    repo.sh(MANAGERS[name].install).exits(0);
    repo.majordomus('init').exits(0);
    aliceHolds(repo);
    repo.sh(MANAGERS[name].install).exits(0);
    assertGuarded(repo.with({ HUSKY: '0', LEFTHOOK: '0' }));
  });
}
