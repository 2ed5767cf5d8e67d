import assert from 'node:assert/strict';
import { Remote, collisions } from '../support/branches.ts';
import { test } from '../support/test.ts';

const CONFLICT = ['conflict other a.txt'];
const remote = () =>
  new Remote({ 'a.txt': 'base\n' })
    .commit('mine', { 'a.txt': 'mine\n' })
    .commit('other', { 'a.txt': 'other\n' });

for (const flags of [['--depth=1'], ['--depth=1', '--no-single-branch'], ['--single-branch']]) {
  test(`a clone made with ${flags.join(' ')} exits 12, and both fixes that it gives work`, () => {
    const origin = remote();
    const clone = origin.clone('mine', ...flags);
    const { error } = clone.majordomus('collision-check', '--json').exits(12).json;
    assert.match(error.message, /shallow|single-branch/);
    clone.sh(/Add --fetch, or run: (.*)/.exec(error.hint)![1]).exits(0);
    assert.deepEqual(collisions(clone, 11), CONFLICT);

    const second = origin.clone('mine', ...flags);
    assert.deepEqual(collisions(second, 11, '--fetch'), CONFLICT);
    assert.deepEqual(collisions(second, 11), CONFLICT);
  });
}

test('a CI job that fetched only the branch and its base gets no all clear', () => {
  const { around, url } = remote().push();
  around.git('init', '-q', 'job');
  const job = around.in('job');
  job.git('remote', 'add', 'origin', url);
  job.git('fetch', '-q', 'origin', 'main', 'mine');
  job.git('checkout', '-q', '--detach', 'origin/mine');
  job.majordomus('collision-check').exits(12);
  assert.deepEqual(collisions(job, 11, '--fetch'), CONFLICT);
});

test('a clone without file contents is enough', () => {
  const origin = remote();
  origin.around.in('remote.git').git('config', 'uploadpack.allowFilter', 'true');
  assert.deepEqual(collisions(origin.clone('mine', '--filter=blob:none'), 11), CONFLICT);
});

test('--fetch sees new and deleted branches, and exits 12 when the remote is gone', () => {
  const origin = remote();
  const clone = origin.clone('mine');
  origin.commit('new', { 'a.txt': 'new\n' }).push().around.in('remote.git').git('branch', '-D', 'other');
  assert.deepEqual(collisions(clone, 11, '--fetch'), ['conflict new a.txt']);
  clone.git('remote', 'set-url', 'origin', clone.path('../gone'));
  assert.match(clone.majordomus('collision-check', '--fetch').exits(12).stderr, /cannot fetch from origin/);
  assert.deepEqual(collisions(clone, 11), ['conflict new a.txt']);
});

test("the base is --base, else the pull request's, else the remote's default", () => {
  const clone = remote()
    .commit('develop', { 'b.txt': 'x\n' })
    .commit('pages', { x: '' }, { from: null })
    .clone('mine');
  const base = (env: Record<string, string>, ...args: string[]) =>
    clone
      .with(env)
      .majordomus('collision-check', '--json', ...args)
      .exits(11).json.base;
  assert.equal(base({ GITHUB_BASE_REF: '' }), 'origin/main');
  assert.equal(base({ GITHUB_BASE_REF: 'develop' }), 'origin/develop');
  assert.equal(base({ CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'develop' }), 'origin/develop');
  assert.equal(base({ GITHUB_BASE_REF: 'develop' }, '--base', 'HEAD~1'), 'HEAD~1');
  for (const wrong of ['nowhere', '--all', '', 'pages'])
    clone.majordomus('collision-check', `--base=${wrong}`).exits(2);
  clone.in('..').majordomus('collision-check').exits(12);
});

test("git's settings in the environment are honoured, and a hook's variables are not", () => {
  const clone = remote().clone('mine');
  const env = {
    GIT_DIR: '/nowhere',
    GIT_EDITOR: 'vi',
    GIT_SSH_COMMAND: 'false',
    PAGER: 'less',
    GIT_CONFIG_PARAMETERS: "'a.b=c'",
  };
  const config = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'safe.directory', GIT_CONFIG_VALUE_0: '*' };
  assert.equal(
    clone
      .with({ ...env, ...config })
      .majordomus('collision-check')
      .exits(11).stderr,
    '',
  );
});
