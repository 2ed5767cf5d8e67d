// `commit --mine` of one peer's lines in a file of 10,000, after 200 edits by two peers in turn.
import { benchAgent, installed, sizedRepository } from './support/board.ts';
import { race, report } from './support/measure.ts';

const box = installed();
const repo = sizedRepository(box, 'repo', 1000);
repo.majordomus('init').exits(0);
const lines = Array.from({ length: 10_000 }, (_, at) => `export const value${at} = compute(${at});\n`);
repo.commit('The file', { 'big.ts': lines.join('') });
const agents = [benchAgent(repo), benchAgent(repo)];
function editOnce(edit: number) {
  const at = ((edit * 37) % 200) * 50;
  const tool_input = {
    file_path: repo.path('big.ts'),
    old_string: lines[at],
    new_string: `// edit ${edit}\n`,
  };
  const call = { tool_name: 'Edit', tool_use_id: `edit${edit}`, tool_input };
  agents[edit % 2].hook('PreToolUse', call);
  lines[at] = tool_input.new_string;
  repo.write('big.ts', lines.join(''));
  agents[edit % 2].hook('PostToolUse', call);
}
let edits = 0;
while (edits < 178) editOnce(edits++);
box.write('nothing.cjs', '');
const { node, edit } = await race(21, {
  node: { run: () => box.run('node', ['nothing.cjs']) },
  edit: { run: () => editOnce(edits++) },
});
report('edit hook on that file, the last 21 edits', edit / 2, "Node's start", node, 1.5);

const start = repo.git('rev-parse', 'HEAD');
const { terminal } = agents[0];
const rewind = () => terminal.git('reset', '-q', start);
const { split, plain } = await race(
  11,
  {
    split: { before: rewind, run: () => terminal.majordomus('commit', '--mine', '-m', 'Mine').exits(0) },
    plain: {
      before: () => (
        rewind(),
        repo.write('own.txt', 'own\n'),
        terminal.majordomus('take', 'own.txt'),
        terminal.git('add', 'own.txt')
      ),
      run: () => terminal.majordomus('commit', '-m', 'Plain').exits(0),
    },
  },
  3,
);
report(
  'added by splitting 10,000 lines after 200 edits',
  split - plain,
  'a plain majordomus commit',
  plain,
  2,
);
