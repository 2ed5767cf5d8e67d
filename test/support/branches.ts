// A remote with many branches, written with `git fast-import`, and clones of it.
import { symlinkSync } from 'node:fs';
import { type Terminal, sandbox } from './sandbox.ts';

/** The new content of each path, or null to delete it. */
export type Edits = Record<string, string | null>;

interface Details {
  /** The branch to start from. By default the branch itself, or `main` if it is new. */
  from?: string | null;
  merge?: string;
  message?: string;
  author?: string;
  daysAgo?: number;
}

let otherGit: string | undefined;

/** Makes every later remote, and its clones, use this git. */
export function useGit(program: string) {
  otherGit = program;
}

/** A file whose numbered sections lie far enough apart to merge, with these sections rewritten. */
export function page(name: string, rewritten: Record<number, string> = {}) {
  const filler = (n: number) => [1, 2, 3, 4].map((line) => `${name} ${n}.${line} stays as it is\n`).join('');
  return [1, 2, 3, 4, 5].map((n) => `${rewritten[n] ?? `${name} section ${n}`}\n${filler(n)}`).join('');
}

export class Remote {
  around: Terminal;
  #marks = new Map<string, number>();
  #stream: string[] = [];
  #count = 0;

  constructor(files: Edits, around = sandbox()) {
    this.around = around;
    if (otherGit) symlinkSync(otherGit, around.path('bin/git'));
    around.git('init', '-q', '--bare', 'remote.git');
    this.commit('main', files, { from: null, daysAgo: 100 });
  }

  commit(branch: string, edits: Edits, details: Details = {}) {
    const {
      from = this.#marks.has(branch) ? branch : 'main',
      merge,
      author = 'Tester',
      daysAgo = 0,
    } = details;
    const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const quoted = (path: string) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
    const who = `${author} <tester@example.com> ${Math.floor(Date.now() / 1000 - daysAgo * 86_400)} +0000`;
    const entries = Object.entries(edits);
    this.#stream.push(
      `reset refs/heads/${branch}\ncommit refs/heads/${branch}\nmark :${++this.#count}\ncommitter ${who}\n`,
      data(details.message ?? `Change ${this.#count}`),
      from === null ? '' : `from :${this.#marks.get(from)}\n`,
      merge ? `merge :${this.#marks.get(merge)}\n` : '',
      entries.map(([path, text]) => (text === null ? `D ${quoted(path)}\n` : '')).join(''),
      entries
        .map(([path, text]) => (text === null ? '' : `M 644 inline ${quoted(path)}\n${data(text)}`))
        .join(''),
    );
    this.#marks.set(branch, this.#count);
    return this;
  }

  /** Writes the commits made so far. */
  push() {
    const args = [
      'fast-import',
      '--quiet',
      '--force',
      '--import-marks-if-exists=marks',
      '--export-marks=marks',
    ];
    this.around.in('remote.git').run('git', args, this.#stream.splice(0).join('')).exits(0);
    return this;
  }

  get url() {
    return `file://${this.around.path('remote.git')}`;
  }

  clone(branch: string, ...flags: string[]) {
    const folder = `clone-${++this.#count}`;
    this.push().around.git('clone', '-q', '--branch', branch, ...flags, this.url, folder);
    return this.around.in(folder);
  }
}

/** Each collision as `kind branch path…`. */
export function collisions(clone: Terminal, exit: number, ...args: string[]): string[] {
  const { json } = clone.majordomus('collision-check', '--json', ...args).exits(exit);
  return json.collisions.map((found: { kind: string; branch: string; paths: string[] }) =>
    [found.kind, found.branch.replace('origin/', ''), ...found.paths].join(' '),
  );
}
