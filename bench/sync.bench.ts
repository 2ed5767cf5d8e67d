// A sync with nothing changed, and a commit, over HTTPS with 30 ms round trips: with 2 machines and with 50.
import assert from 'node:assert/strict';
import { BOARD, hold, settled } from '../test/support/machines.ts';
import { named } from '../test/support/peers.ts';
import { repository } from '../test/support/sandbox.ts';
import { startCloud } from '../test/support/webdav/cloud.ts';
import { benchSandbox, race, report } from './support/measure.ts';

const cloud = await startCloud({ https: true, delay: 30 }, (cleanup) => process.on('exit', cleanup));
const start = (...flags: string[]) => {
  const bob = named(repository(undefined, benchSandbox().with(cloud.env)), 'bob');
  bob.majordomus('init', ...flags).exits(0);
  bob.commit('Configure');
  hold(bob, 'mine.txt');
  return bob;
};
const [bob, alone] = [start('--sync', 'shop'), start()];
await settled(bob);

// The other machines are copies of this clone's file, with 20 holds each.
const own = (await cloud.names(BOARD)).find((name) => /^clone-\w+\.json$/.test(name));
const state = JSON.parse((await cloud.read(`${BOARD}/${own}`))!);
const [peer] = state.peers;
let machines = 1;

for (const count of [2, 50]) {
  for (; machines < count; machines++) {
    const holds = Array.from({ length: 20 }, (_, at) => ({ ...peer.holds[0], path: `${machines}/${at}.ts` }));
    const other = { ...state, machine: `machine-${machines}`, peers: [{ ...peer, holds }] };
    await cloud.write(`${BOARD}/clone-${machines}.json`, JSON.stringify(other));
  }
  const sync = () => assert.equal(bob.majordomus('sync', '--json').exits(0).json.machines.length, count - 1);
  const commit = (terminal: typeof bob) => ({
    before: async () => {
      await settled(bob);
      terminal.write('README.md', `${Math.random()}\n`);
    },
    run: () => terminal.git('commit', '-qam', 'Change'),
  });
  const commits = await race(7, { synced: commit(bob), alone: commit(alone) });
  await settled(bob);
  sync();
  await cloud.faults();
  sync();
  report(
    `sync, nothing changed, ${count} machines`,
    (await cloud.requests()).length,
    'goal',
    1,
    1,
    'requests',
  );
  report(`git commit, ${count} machines`, commits.synced, 'guarded, without sync', commits.alone);
}
process.exit();
