import assert from 'node:assert/strict';
import { hold, team } from '../support/machines.ts';
import { until } from '../support/sandbox.ts';
import { type Json, startBoard } from '../support/team/board.ts';
import { test } from '../support/test.ts';

test("another machine's peers, refusals and mail pass through the board, and an outage only warns", async () => {
  const { cloud, laptop, alice, bob } = await team();
  hold(alice, 'a.txt');
  const board = await startBoard([], laptop);
  const client = await board.owner.connect();
  const view = () => board.owner.ok('GET /repository');

  hold(bob, 'a.txt', 'Also there');
  await until(async () => (await view()).overlaps.length);
  const { peers, overlaps, machines } = await view();
  assert.deepEqual(
    peers.map(({ address }: Json) => address),
    ['alice', 'bob@desktop'],
  );
  assert.deepEqual(overlaps, [{ kind: 'hold', path: 'a.txt', peers: ['alice', 'bob@desktop'] }]);
  assert.deepEqual(machines, ['desktop']);

  bob.majordomus('commit', '-m', 'Mine', 'a.txt').exits(15);
  bob.majordomus('sync').exits(0);
  const { data } = await client.gets('system.notification', { type: 'commit_refused' });
  assert.deepEqual([data.by, data.from, data.path, data.machine], ['bob', 'alice', 'a.txt', 'desktop']);

  await board.owner.say('@bob@desktop wait for alice');
  const inbox = () => bob.majordomus('inbox').exits(0).stdout;
  await until(() => inbox().includes('wait for alice'));
  assert.match(inbox(), /board\.owner@laptop/);

  await cloud.faults({ answer: { status: 507 } });
  await until(async () => !(await view()).complete);
  assert.equal((await view()).peers.length, 2);
  assert.equal(client.all('system.notification', { type: 'commit_refused' }).length, 1);
  await cloud.faults();
  (await board.process.kill('SIGTERM')).exits(0);
});
