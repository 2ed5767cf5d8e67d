import assert from 'node:assert/strict';
import { startCodex, trustInCodex } from '../support/clients/codex.ts';
import { startGemini } from '../support/clients/gemini.ts';
import { filesOf } from '../support/peers.ts';
import { repository } from '../support/sandbox.ts';
import { test } from '../support/test.ts';

const OWN = { message: 'Own', mine: true };

function shared(client: string) {
  const repo = repository();
  repo.majordomus('init', '--agents', client).exits(0);
  repo.write('persons.txt', 'half done\n');
  return repo;
}

test("Codex's server commits as its session", async () => {
  const repo = shared('codex');
  await trustInCodex(repo);
  const server =
    'mcp_servers.majordomus={command="majordomus",args=["mcp"],required=true,default_tools_approval_mode="approve"}';
  const codex = await startCodex(repo, undefined, '-c', server);
  await codex.patch('*** Add File: own.txt', '+own');
  const [{ text }] = await codex.turn([
    { namespace: 'mcp__majordomus', name: 'majordomus_commit', input: OWN },
  ]);
  assert.ok(text.includes(`"me":"${codex.name}"`), text);
  assert.deepEqual(filesOf(repo), ['own.txt']);
});

test("Gemini's server commits as its session", async () => {
  const repo = shared('gemini');
  const settings = JSON.parse(repo.read('.gemini/settings.json'));
  const mcpServers = { majordomus: { command: 'majordomus', args: ['mcp'] } };
  repo.write('.gemini/settings.json', JSON.stringify({ ...settings, mcpServers }));
  const gemini = await startGemini(repo);
  await gemini.write('own.txt', 'own\n');
  const { text } = await gemini.call('mcp_majordomus_majordomus_commit', OWN);
  assert.ok(text.includes(gemini.name), text);
  assert.deepEqual(filesOf(repo), ['own.txt']);
});
