// A repository and a board in the middle of a working day, for the page's tests and its screenshot.
import { Agent, named } from '../peers.ts';
import { sandbox } from '../sandbox.ts';
import { startBoard } from './board.ts';

const FILES = ['src/routes.ts', 'src/cart/total.ts', 'templates/home.html', 'static/site.css', 'docs/api.md'];

export async function busyTeam() {
  const around = sandbox().with({ MAJORDOMUS_MACHINE: 'studio' });
  around.git('init', '-q', 'webshop');
  const person = around.in('webshop');
  person.commit('Start', Object.fromEntries(FILES.map((path) => [path, 'one\n'])));
  person.majordomus('init').exits(0);
  const [a, b] = [new Agent(person, '3f2a'), new Agent(person, '91c7')];
  a.bash('majordomus announce "Rename the card class" --scope templates --scope static');
  b.bash('majordomus announce "Add discount codes to the cart" --scope src/cart');
  for (const path of ['templates/home.html', 'static/site.css', 'src/routes.ts']) a.edit(path, 'one', 'two');
  a.write('CHANGELOG.md', 'Cards\n');
  b.edit('src/routes.ts', 'two', 'three');
  b.edit('src/cart/total.ts', 'one', 'two');
  b.write('src/cart/discount.ts', 'new\n');
  b.bash('majordomus commit --carry CHANGELOG.md -m Changelog CHANGELOG.md').exits(0);
  b.bash('majordomus commit -m Discounts templates/home.html').exits(15);
  person.git('worktree', 'add', '-q', '../docs', '-b', 'api-docs');
  const writer = named(around.in('docs'), 'docs-writer');
  writer.write('docs/api.md', 'two\n');
  writer.majordomus('announce', 'Document the cart API', '--scope', 'docs').exits(0);

  const board = await startBoard([], person);
  const { owner } = board;
  const builder = await board.add({
    slug: 'builder',
    name: 'Builder',
    description: 'Builds and deploys',
    capabilities: ['ci', 'deploy'],
  });
  const reviewer = await board.add({
    slug: 'reviewer',
    name: 'Reviewer',
    description: 'Reads every pull request',
  });
  const telegram = await board.add({ slug: 'telegram', name: 'Telegram', role: 'bridge' });
  for (const member of [builder, telegram]) await member.ok('POST /agents/heartbeat');
  await reviewer.ok('POST /agents/heartbeat', { status: 'busy' });
  const { id: project_id } = await owner.ok('POST /projects', { name: 'Checkout' });
  const deadline = new Date(Date.now() + 3.5 * 86_400_000).toISOString();
  for (const [title, status, assigned_to, more] of [
    ['Upgrade the payment library', 'done', 'builder'],
    ['Review the discount rules', 'in_review', 'reviewer'],
    ['Deploy the new cart to staging', 'in_progress', 'builder', { deadline }],
    ['Translate the receipt', 'todo', null],
    ['Test checkout on a phone', 'todo', 'owner', { deadline }],
  ] as const) {
    await owner.ok('POST /tasks', { title, status, assigned_to, project_id, ...more });
  }
  await owner.say('@builder please put the new cart on staging once the discount codes land.');
  await builder.say('Took #3. Waiting for @claude-91c7 to commit src/cart.');
  await reviewer.say('The discount rules look right, but two codes can stack. Details in #2.');
  await telegram.say('@claude-3f2a you both changed src/routes.ts. Commit your part first, please.', {
    sender_name: 'On call',
  });
  await builder.say('@owner staging is green.');
  return { board, person, a, b, builder };
}
