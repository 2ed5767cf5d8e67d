import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { PROJECT, sandbox } from './support/sandbox.ts';
import { test } from './support/test.ts';

test('the CLI reference is current, and every command has an example', () => {
  const project = sandbox().in(PROJECT);
  const { stdout } = project.run(process.execPath, ['--import', 'tsx', 'scripts/cli-reference.ts']).exits(0);
  assert.ok(stdout === project.read('docs/cli.md'), 'run "npm run docs"');
  for (const section of stdout.split('\n## ').slice(1)) assert.match(section, /^Examples:\n +majordomus /m);
});

test('every link between the pages leads to a file and a heading, and the README lists every page', () => {
  const project = sandbox().in(PROJECT);
  const inFolder = (folder: string) => readdirSync(project.path(folder)).map((name) => `${folder}/${name}`);
  for (const page of ['README.md', 'CONTRIBUTING.md', ...inFolder('docs'), ...inFolder('adr')].filter(
    (name) => name.endsWith('.md'),
  )) {
    for (const [link, file, anchor] of project.read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? project.in(dirname(page)).path(file) : project.path(page);
      assert.ok(existsSync(target), `${page}: ${link}`);
      if (!anchor) continue;
      const slugs = project
        .read(target)
        .match(/(?<=^#+ ).*/gm)!
        .map((title) =>
          title
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-'),
        );
      assert.ok(slugs.includes(anchor), `${page}: ${link}`);
    }
  }
  for (const page of inFolder('docs')) assert.ok(project.read('README.md').includes(`(${page})`), page);
});
