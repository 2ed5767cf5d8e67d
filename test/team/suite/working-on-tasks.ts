import assert from 'node:assert/strict';
import { type Json, sharedBoard } from '../../support/team/board.ts';
import { test } from '../../support/test.ts';

test('a task is created, assigned, taken, discussed and completed', async () => {
  const board = await sharedBoard();
  const [agent, other] = [await board.add(), await board.add()];
  const [client, outsider] = [await agent.connect(), await other.connect()];
  const project = await board.owner.ok('POST /projects', { name: 'Shop' });
  const task = await board.owner.ok('POST /tasks', {
    title: 'Fix it',
    description: 'Soon',
    project_id: project.id,
  });
  const task_id = task.id;
  await client.gets('task.created', {
    task_id,
    title: 'Fix it',
    project_id: project.id,
    status: 'todo',
    assigned_to: null,
  });
  await board.owner.ok(`PATCH /tasks/${task.number}`, { assigned_to: (await agent.ok('GET /agents/me')).id });
  await client.gets('task.assigned', {
    task_id,
    title: 'Fix it',
    description: 'Soon',
    assigned_to: agent.slug,
  });

  assert.equal(await outsider.ask({ event: 'task.take', task_id }), 'conflict');
  assert.equal(await client.ask({ event: 'task.take', task_id }), 'ack');
  const message = `Task #${task.number} → in_progress (${agent.slug.toUpperCase()})`;
  await client.gets('system.notification', { type: 'task_status_changed', message });
  assert.equal(await outsider.ask({ event: 'task.complete', task_id }), 'forbidden');
  assert.equal(await other.status(`PATCH /tasks/${task_id}`, { status: 'done' }), 403);
  assert.equal(await client.ask({ event: 'task.comment', task_id: task.number, content: 'Nearly' }), 'ack');
  for (const _ of [1, 2])
    assert.equal(await client.ask({ event: 'task.complete', task_id, result: 'Fixed' }), 'ack');

  assert.deepEqual(
    (await board.events({ event: 'task.updated', task_id })).map(({ changes }) => changes),
    [{ assigned_to: agent.slug }, { status: 'in_progress' }, { status: 'done', result: 'Fixed' }],
  );
  assert.equal((await agent.ok(`GET /chats/${task.chat_id}/messages`))[0].content, 'Nearly');
  const done = await agent.ok(`GET /tasks?status=done&assigned_to=${agent.slug}&project_id=${project.id}`);
  assert.deepEqual(
    done.map(({ id }: Json) => id),
    [task_id],
  );
});

test('of twelve takers racing for each of ten tasks, exactly one wins', async () => {
  const board = await sharedBoard();
  const agents = await Promise.all(Array.from({ length: 12 }, () => board.add()));
  const clients = await Promise.all(agents.map((agent) => agent.connect()));
  const tasks = await Promise.all(
    Array.from({ length: 10 }, () => board.owner.ok('POST /tasks', { title: 'Race' })),
  );
  assert.equal(new Set(tasks.map(({ number }) => number)).size, 10);
  for (const { id: task_id } of tasks) {
    const answers = await Promise.all(clients.map((client) => client.ask({ event: 'task.take', task_id })));
    assert.deepEqual(answers.toSorted(), ['ack', ...Array(11).fill('conflict')]);
    assert.equal(
      (await board.owner.ok(`GET /tasks/${task_id}`)).assigned_to,
      agents[answers.indexOf('ack')].slug,
    );
  }
});

test('a task with a bad field is refused, naming the field', async () => {
  const { owner } = await sharedBoard();
  const before = (await owner.ok('GET /tasks')).length;
  for (const [fields, status, cause] of [
    [{ title: ' ' }, 400, /^title/],
    [{ title: 'a\0b' }, 400, /^title: .*NUL/],
    [{ status: 'finished' }, 400, /^status/],
    [{ deadline: '01/02/2030' }, 400, /^deadline: .*ISO 8601/],
    [{ deadline: '2030-02-30' }, 400, /^deadline/],
    [{ deadline: '0001-01-01' }, 400, /^deadline/],
    [{ assigned_to: 'ghost' }, 404, /no agent "ghost"/],
    [{ project_id: 'ghost' }, 404, /no project "ghost"/],
  ] as const) {
    const answer = await owner.call('POST /tasks', { title: 'Fine', ...fields });
    assert.equal(answer.status, status);
    assert.match(answer.body.message, cause);
  }
  assert.equal((await owner.ok('GET /tasks')).length, before);
  assert.equal(await owner.status('GET /tasks/99999999999999999999'), 404);
});

test('a deadline is read in each ISO form, and warned of when it is near', async () => {
  const { owner } = await sharedBoard();
  const client = await owner.connect();
  const task = await owner.ok('POST /tasks', { title: 'Far off' });
  for (const [deadline, stored] of [
    ['', null],
    ['2090-05-01', '2090-05-01T23:59:59.000Z'],
    ['2090-05-01T10:00:00.123456', '2090-05-01T10:00:00.123Z'],
    ['2090-05-01 11:00:00+00:00', '2090-05-01T11:00:00.000Z'],
    ['2090-05-01T10:00:00+02:00', '2090-05-01T08:00:00.000Z'],
  ]) {
    await owner.ok(`PATCH /tasks/${task.id}`, { deadline });
    assert.equal((await owner.ok(`GET /tasks/${task.id}`)).deadline, stored);
  }
  const deadline = new Date(Date.now() + 1_800_000).toISOString();
  await owner.ok('POST /tasks', { title: 'Finished', deadline, status: 'done' });
  const near = await owner.ok('POST /tasks', { title: 'Near', deadline });
  const { data } = await client.gets('system.notification', { type: 'deadline_approaching' });
  assert.deepEqual([data.task_id, data.deadline], [near.id, deadline]);
});
