import assert from 'node:assert/strict';
import { filesBelow } from '../support/installation.ts';
import { connectMcp } from '../support/mcp.ts';
import { repository } from '../support/sandbox.ts';
import { test } from '../support/test.ts';

const LOCAL = '.claude/settings.local.json';
const THEIRS = '\uFEFF{\r\n\t"mcpServers": {\r\n\t\t"db": { "command": "db" }\r\n\t}\r\n}\r\n';
const mcpChecks = (repo) =>
  repo.majordomus('doctor', '--json').json.checks.filter(({ name }) => name === 'mcp');

test('init --mcp leaves git status clean, its entry starts the server, and uninstall undoes it', async () => {
  const repo = repository();
  const before = filesBelow(repo.cwd);
  repo.majordomus('init', '--mcp').exits(0);
  assert.equal(repo.majordomus('init', '--mcp', '--json').json.changed, false);
  assert.equal(repo.majordomus('init', '--json').json.changed, false);
  assert.equal(repo.git('status', '--porcelain'), '');
  assert.deepEqual(JSON.parse(repo.read(LOCAL)).enabledMcpjsonServers, ['majordomus']);
  const entry = JSON.parse(repo.read('.mcp.json')).mcpServers.majordomus;
  const path = repo.sh('dirname "$(command -v git)"').stdout.trim();
  const { tools } = await connectMcp(repo.with({ PATH: `${path}:/bin` }), entry);
  assert.ok(tools.some(({ name }) => name === 'majordomus_commit'));
  repo.majordomus('uninstall', '--purge').exits(0);
  assert.deepEqual(filesBelow(repo.cwd), before);
});

test("the team's servers and the person's approvals keep their bytes", () => {
  const repo = repository({ '.mcp.json': THEIRS });
  const local = '{"enabledMcpjsonServers":["db"]}';
  repo.write(LOCAL, local);
  assert.match(repo.majordomus('init', '--mcp').exits(0).stdout, /Commit \.mcp\.json/);
  assert.deepEqual(Object.keys(JSON.parse(repo.read('.mcp.json').slice(1)).mcpServers), ['db', 'majordomus']);
  assert.deepEqual(JSON.parse(repo.read(LOCAL)).enabledMcpjsonServers, ['db', 'majordomus']);
  repo.majordomus('uninstall').exits(0);
  assert.deepEqual([repo.read('.mcp.json'), repo.read(LOCAL)], [THEIRS, local]);
});

test("--shared gives a list to commit, which a teammate's uninstall leaves alone", () => {
  const repo = repository();
  repo.majordomus('init', '--mcp').exits(0);
  repo.majordomus('init', '--mcp', '--shared').exits(0);
  repo.commit('Share');
  assert.equal(repo.git('ls-files'), '.claude/settings.json\n.mcp.json\nREADME.md');
  assert.doesNotMatch(repo.read('.claude/settings.json'), /mcp_tool/);
  repo.git('clone', '-q', '.', '../clone');
  const clone = repo.in('../clone');
  clone.majordomus('init', '--mcp').exits(0);
  clone.majordomus('uninstall').exits(0);
  assert.equal(clone.git('status', '--porcelain', '--ignored'), '');
});

test('a list that cannot take the server changes nothing, and no foreign command is approved', () => {
  const lists = {
    '{"mcpServers":{"majordomus":{"command":"other"}}}': /another server named/,
    '{"mcpServers":[]}': /not an object/,
    '{': /not valid JSON/,
    '// ours\n{}': /not valid JSON/,
  };
  for (const [list, cause] of Object.entries(lists)) {
    const repo = repository({ '.mcp.json': list });
    const before = filesBelow(repo.cwd);
    assert.match(repo.majordomus('init', '--mcp').exits(2).stderr, cause);
    assert.deepEqual(filesBelow(repo.cwd), before);
  }
});

test('a new worktree gets the server, and doctor finds and mends a lost entry', () => {
  const repo = repository();
  repo.majordomus('init', '--mcp').exits(0);
  repo.git('worktree', 'add', '-q', '../side');
  repo.majordomus('context').exits(0);
  repo.write('.mcp.json', '{}');
  assert.deepEqual(
    mcpChecks(repo).map(({ ok }) => ok),
    [false, true],
  );
  repo.majordomus('doctor', '--fix').exits(0);
  repo.write(
    LOCAL,
    JSON.stringify({ ...JSON.parse(repo.read(LOCAL)), disabledMcpjsonServers: ['majordomus'] }),
  );
  assert.match(mcpChecks(repo)[0].detail, /disables the server/);
});
