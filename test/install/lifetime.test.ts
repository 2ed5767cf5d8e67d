// The hooks outlast what happens to Node, to the package and to the repository.
import assert from 'node:assert/strict';
import { cpSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import {
  aliceHolds,
  assertGuarded,
  commitOwnFile,
  copyPackage,
  filesBelow,
  sweep,
} from '../support/installation.ts';
import { Agent, assertRefused, guarded } from '../support/peers.ts';
import { type Terminal, repository, sandbox } from '../support/sandbox.ts';
import { test } from '../support/test.ts';

/** As a GUI sees it: git, and neither Node nor majordomus. */
function withOnlyGit(repo: Terminal) {
  repo.sh('mkdir -p ../only-git && ln -sf "$(command -v git)" ../only-git').exits(0);
  return repo.with({ PATH: repo.path('../only-git') });
}

/** A repository in which `init` was run from a copy of the package, and Alice holds a file. */
function installedFrom(folder: string, node?: string) {
  const repo = repository();
  if (node) cpSync(process.execPath, repo.path(node));
  repo.run(node ? repo.path(node) : process.execPath, [copyPackage(repo.path(folder)), 'init']).exits(0);
  aliceHolds(repo);
  return repo;
}

test('a GUI with no Node on its PATH is guarded', () => {
  assertGuarded(withOnlyGit(installedFrom("../it's a $package")));
});

test('the guard outlasts a purged npx cache', () => {
  const repo = installedFrom('../home/.npm/_npx/0a1b/node_modules/majordomus');
  rmSync(repo.path('../home/.npm'), { recursive: true });
  assertGuarded(withOnlyGit(repo));
});

test('the guard outlasts the Node version that it was installed with and under', () => {
  const versions = '../home/.nvm/versions/node';
  const repo = installedFrom(
    `${versions}/v20.19.0/lib/node_modules/majordomus`,
    `${versions}/v20.19.0/bin/node`,
  );
  rmSync(repo.path(`${versions}/v20.19.0`), { recursive: true });
  repo.sh(`mkdir -p ${versions}/v22.1.0/bin`).exits(0);
  symlinkSync(process.execPath, repo.path(`${versions}/v22.1.0/bin/node`));
  assertGuarded(withOnlyGit(repo));
});

test('an upgrade takes effect at once, and its shell at the next command', () => {
  const repo = installedFrom('../package');
  repo.write('../package/dist/hook.cjs', 'console.error("upgraded")');
  repo.write(
    '../package/hooks/majordomus.sh',
    `echo new shell >&2\n${repo.read('../package/hooks/majordomus.sh')}`,
  );
  assert.equal(commitOwnFile(repo), 'upgraded\n');
  aliceHolds(repo);
  assert.match(commitOwnFile(repo), /new shell/);
});

test('an uninstalled package lets commits through, and says how to remove the hooks', () => {
  const repo = installedFrom('../package');
  rmSync(repo.path('../package'), { recursive: true });
  assertGuarded(repo);
  const gui = withOnlyGit(repo);
  const script = /the program is gone.*\n.*or delete (.*)/.exec(sweep(gui).exits(0).stderr)![1];
  rmSync(repo.path(script));
  assert.equal(commitOwnFile(gui), '');
});

test('a program that crashes does not stop every commit', () => {
  const repo = installedFrom('../package');
  repo.write('../package/dist/hook.cjs', 'throw new Error("broken")');
  assert.match(commitOwnFile(repo), /the guard failed \(exit 1\)/);
});

test('a repository that was moved is still guarded', () => {
  const repo = repository();
  repo.majordomus('init').exits(0);
  repo.sh('mv ../repo "../new place"').exits(0);
  const moved = repo.in('../new place');
  moved.majordomus('doctor').exits(0);
  moved.majordomus('uninstall').exits(0);
  assert.ok(!existsSync(moved.path('.git/hooks/pre-commit')) && !existsSync(moved.path('.claude')));
});

test('the next command mends deleted hooks and covers a new worktree, and uninstall reaches it', () => {
  const repo = repository();
  repo.majordomus('init').exits(0);
  repo.git('worktree', 'add', '-q', '../linked');
  repo.sh('rm -r .git/hooks && git clean -qxfd').exits(0);
  aliceHolds(repo);
  repo.majordomus('doctor').exits(0);
  assert.equal(repo.in('../linked').git('status', '--porcelain'), '');
  repo.majordomus('uninstall').exits(0);
  assert.ok(!existsSync(repo.path('../linked/.claude')));
  aliceHolds(repo);
  assert.deepEqual(filesBelow(repo.path('.git/hooks')), {});
});

test("an agent's session start and writing commands mend the hooks", () => {
  const repo = guarded();
  const hook = repo.path('.git/hooks/reference-transaction');
  rmSync(hook);
  const agent = new Agent(repo, 'aaaa');
  assert.ok(existsSync(hook));
  agent.bash('git config core.hooksPath .githooks && git worktree add -q ../linked').exits(0);
  repo.majordomus('doctor').exits(0);
  agent.write('agent.txt', 'half done\n');
  repo.git('config', 'core.hooksPath', '.other-hooks');
  assertRefused(new Agent(repo, 'bbbb').bash('git add -A && git commit -m Sweep'), agent.name);
});

test('uninstall keeps the ledger, and --purge does not', () => {
  const repo = installedFrom('../package');
  repo.majordomus('uninstall').exits(0);
  assert.equal(repo.majordomus('ledger', '--json').exits(0).json.events.length, 1);
  repo.majordomus('uninstall', '--purge').exits(0);
  assert.ok(!existsSync(repo.path('.git/majordomus')));
});

test('outside a work tree the commands exit 12, and init --auto does nothing there or in CI', () => {
  const place = sandbox();
  place.git('init', '-q', '--bare', 'bare.git');
  for (const command of ['init', 'uninstall', 'doctor']) place.majordomus(command).exits(12);
  place.in('bare.git').majordomus('init').exits(12);
  const repo = repository(undefined, place);
  const before = filesBelow(place.cwd);
  for (const where of [place, repo.with({ CI: 'true' })]) {
    assert.equal(where.majordomus('init', '--auto').exits(0).stdout, '');
  }
  assert.deepEqual(filesBelow(place.cwd), before);
  assert.equal(
    repo.with({ CI: 'false' }).majordomus('init', '--auto', '--json').exits(0).json.installed,
    true,
  );
});
