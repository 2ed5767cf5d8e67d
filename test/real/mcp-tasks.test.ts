import assert from 'node:assert/strict';
import { connectMcp } from '../support/mcp.ts';
import { test } from '../support/test.ts';
import { account } from '../support/webdav/account.ts';

test('a task is sent, claimed, returned, read and done through MCP', async () => {
  const { bob } = await account({ server: 'apache' });
  const { call } = await connectMcp(bob);
  const { task } = (await call('task_send', { to: 'bob', title: 'Fix it', text: 'It overlaps.\n' })).json;
  assert.match(task, /-Fix-it\.md$/);
  assert.equal((await call('task_claim')).json.task, task);
  assert.equal((await call('task_claim', { wait: '100ms' })).json.exit, 10);
  assert.equal((await call('task_requeue', { task })).json.agent, 'bob');
  assert.equal(bob.read((await call('task_claim')).json.file), 'It overlaps.\n');
  assert.equal((await call('task_show', { task })).json.body, 'It overlaps.\n');
  assert.equal((await call('task_done', { task, result: '--fixed' })).json.ok, true);
  assert.deepEqual(
    (await call('task_list', { done: true })).json.tasks.map(({ state }) => state),
    ['done'],
  );
  assert.match(bob.majordomus('task', 'show', task).stdout, /result: "?--fixed/);
});
