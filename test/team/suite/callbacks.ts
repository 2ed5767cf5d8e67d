import assert from 'node:assert/strict';
import { createHash, createHmac } from 'node:crypto';
import { until } from '../../support/sandbox.ts';
import { type Json, Member, listen, startBoard } from '../../support/team/board.ts';
import { test } from '../../support/test.ts';

/** A callback that records its requests. `answer` gives a status, or nothing to hang. */
async function callback(answer: (event: Json) => number | undefined = () => 200, location = '') {
  const posts: Json[] = [];
  const url = await listen(({ url, headers }, body, response) => {
    const status = answer(JSON.parse(body));
    posts.push({ url, headers, body, status, ...JSON.parse(body) });
    if (status) response.writeHead(status, { location }).end();
  });
  const said = (content: string) => posts.filter((post) => post.content === content);
  return { url, posts, said, fields: { connection_type: 'http_callback', callback_url: `${url}/hook/` } };
}

test('callbacks get the events in order and signed, whatever other callbacks do, and across a kill', async () => {
  const board = await startBoard(['--offline-after', '1s']);
  let failures = 2;
  let down = false;
  const good = await callback(({ content }) =>
    down ? undefined : content === 'm1' && failures-- > 0 ? 503 : 204,
  );
  const elsewhere = await callback();
  const [hanging, redirecting] = [await callback(() => undefined), await callback(() => 307, elsewhere.url)];
  const broken = await callback(({ content }) => (content === 'm0' ? 500 : 200));
  for (const { fields } of [hanging, redirecting, broken]) await board.add(fields);
  const { token } = await board.add(good.fields);
  const sent = [];
  for (let n = 0; n < 5; n++) sent.push((await board.owner.say(`m${n}`)).seq);
  await until(() => [good, broken, redirecting].every(({ said }) => said('m4').length > 0));

  const accepted = good.posts.filter(({ status, content }) => status === 204 && content);
  assert.deepEqual(
    accepted.map(({ seq }) => seq),
    sent,
  );
  const { url, headers, body } = accepted[0];
  const key = createHash('sha256').update(token!).digest('hex');
  const signature = createHmac('sha256', key)
    .update(`${headers['x-majordomus-timestamp']}.${body}`)
    .digest('hex');
  assert.deepEqual([url, headers['x-majordomus-signature']], ['/hook/events', `sha256=${signature}`]);
  assert.equal(broken.said('m0').length, 6);
  assert.deepEqual(elsewhere.posts, []);

  down = true;
  await board.owner.say('during the kill');
  await board.process.kill();
  down = false;
  await board.start();
  await until(() => good.said('during the kill').some(({ status }) => status === 204));
});

test("a callback's address gets nothing until a manager allows it", async () => {
  const board = await startBoard(['--open-registration']);
  const [first, second, control] = [await callback(), await callback(), await callback()];
  await board.add(control.fields);
  const say = async (content: string) => {
    await board.owner.say(content);
    await until(() => control.said(content).length);
  };
  const registered = await board.nobody.ok('POST /agents/register', {
    name: 'Hook',
    slug: 'hook',
    ...first.fields,
  });
  assert.equal(registered.callback_allowed, false);
  const agent = new Member(board, registered.token);
  assert.equal(await agent.status('PATCH /agents/me', { callback_allowed: true }), 403);
  assert.equal((await (await board.add()).ok('GET /agents/hook')).callback_url, null);
  await say('too early');
  await board.owner.ok('PATCH /agents/hook', { callback_allowed: true });
  await say('allowed');
  await until(() => first.said('allowed').length);
  assert.equal(
    (await agent.ok('PATCH /agents/me', { callback_url: second.url, callback_allowed: true }))
      .callback_allowed,
    false,
  );
  await say('moved');
  assert.deepEqual([first.said('too early'), first.said('moved'), second.posts], [[], [], []]);
  assert.equal(await agent.status('PATCH /agents/me', { callback_url: 'mailto:hook@example.com' }), 400);
  assert.equal(await agent.status('PATCH /agents/me', { callback_url: null }), 400);
});
