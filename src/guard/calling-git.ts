import { basename } from 'node:path';
import { ancestors, commandLineOf } from '../board/peers/process.ts';

export interface CallingGit {
  pid: number;
  command: string;
  args: string[];
}

const GLOBAL_WITH_VALUE = new Set(['-c', '-C', '--git-dir', '--work-tree', '--namespace', '--config-env']);

/** The git process whose hook we are. Git tells a hook neither its command nor its message. */
export function callingGit(): CallingGit | undefined {
  for (const { id } of ancestors()) {
    const [program = '', ...words] = commandLineOf(id.pid);
    if (basename(program) !== 'git') continue;
    const at = words.findIndex(
      (word, index) => !word.startsWith('-') && !GLOBAL_WITH_VALUE.has(words[index - 1] ?? ''),
    );
    return { pid: id.pid, command: words[at] ?? '', args: words.slice(at + 1) };
  }
  return undefined;
}

/** The `-m` paragraphs of a `git commit`. */
export function messageOf({ args }: CallingGit): string | undefined {
  // Elsewhere, we cannot tell where an argument ends.
  if (process.platform !== 'linux') return undefined;
  const paragraphs = args.flatMap((word, index) => {
    const found = /^(?:-[anqsve]*m|--message(?:=|$))(.*)$/s.exec(word);
    return found ? [found[1] || (args[index + 1] ?? '')] : [];
  });
  return paragraphs.join('\n\n') || undefined;
}
