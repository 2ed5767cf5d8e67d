import { forEachChild, parse } from 'unbash';
import type { Assignment, Command, Redirection, SyntaxNode, While, Word } from 'unbash';
import { readOptions } from './options.ts';
import { Scope } from './scope.ts';
import { type Arg, type Step, type Surroundings, UNKNOWN, plain, setOf, textsOf } from './step.ts';
import { type Expansions, expandParts, expandWord } from './words.ts';
import { stepOf, unwrap } from './wrappers.ts';

const MAX_CHARACTERS = 1_000_000;
const MAX_NODES = 50_000;
const MAX_DEPTH = 200;

const SHELLS = setOf('sh bash zsh dash ksh');
const UNSEEN: Surroundings = {
  outputOf: () => undefined,
  matchesOf: () => undefined,
  isMissing: () => false,
  aliasOf: () => undefined,
};

export interface Reading {
  /** In the order in which they would run, every branch included. */
  steps: Step[];
  /** False when the text has a syntax error or is past a limit. The steps are then those found so far. */
  complete: boolean;
}

/** The programs that a command line would run, found without running it. */
export function readSteps(text: string, cwd: string, surroundings = UNSEEN): Reading {
  const reader = new Reader(surroundings);
  try {
    reader.script(text, new Scope(cwd));
  } catch {
    reader.complete = false;
  }
  return { steps: reader.steps, complete: reader.complete };
}

/** Each method gives the output of what it read, where that is known. */
class Reader {
  readonly steps: Step[] = [];
  complete = true;
  private readonly surroundings: Surroundings;
  private characters = 0;
  private nodes = 0;
  private depth = 0;

  constructor(surroundings: Surroundings) {
    this.surroundings = surroundings;
  }

  script(text: string, scope: Scope): string | undefined {
    this.characters += text.length;
    if (this.characters > MAX_CHARACTERS) throw new RangeError('the command is too long');
    return this.visit(parse(text), scope);
  }

  private visit(node: SyntaxNode, scope: Scope): string | undefined {
    if (++this.nodes > MAX_NODES || ++this.depth > MAX_DEPTH) throw new RangeError('the command is too deep');
    if (node.type === 'Script' && node.errors?.length) this.complete = false;
    const output = this.node(node, scope);
    this.depth--;
    return output;
  }

  private node(node: SyntaxNode, scope: Scope): string | undefined {
    switch (node.type) {
      case 'Command':
        return this.command(node, scope);
      case 'Statement': {
        const { cwd } = scope;
        const output = this.visit(node.command, node.background ? scope.fork() : scope);
        // After `cd typo;` the rest runs where the shell was. An earlier step could have made the folder.
        const first = node.command.type === 'Command' && this.steps.length === 0;
        if (first && scope.cwd && this.surroundings.isMissing(scope.cwd)) scope.cwd = cwd;
        return output;
      }
      case 'Subshell':
      case 'CaseItem':
      case 'Elif':
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        return this.children(node, scope.fork());
      case 'Pipeline':
        if (node.commands.length === 1) return this.children(node, scope);
        return node.commands.reduce(
          (input, command) => this.visit(command, Object.assign(scope.fork(), { input })),
          scope.input,
        );
      case 'AndOr':
        // What follows `||` is the exception, so its `cd` does not count for the rest.
        node.commands.forEach((command, at) => {
          this.visit(command, node.operators[at - 1] === '||' ? scope.fork() : scope);
        });
        return undefined;
      case 'If': {
        const otherwise = scope.fork();
        forEachChild(node, (child) => {
          this.visit(child, child === node.clause || child === node.then ? scope : otherwise);
        });
        return undefined;
      }
      case 'For':
      case 'Select':
        return this.loop(
          node.name.value,
          node.wordlist && this.words(node.wordlist, scope),
          node.body,
          scope,
        );
      case 'While':
        return this.whileLoop(node, scope);
      case 'Function':
        scope.functions.set(node.name.value, node.body);
        return '';
      case 'Redirected': {
        const { input } = scope;
        scope.input = this.redirect(node.redirects, scope);
        this.visit(node.command, scope);
        scope.input = input;
        return undefined;
      }
      default:
        return this.children(node, scope);
    }
  }

  private children(node: SyntaxNode, scope: Scope): string | undefined {
    const outputs: (string | undefined)[] = [];
    forEachChild(node, (child) => void outputs.push(this.visit(child, scope)));
    return outputs.includes(undefined) ? undefined : outputs.join('');
  }

  private loop(name: string, items: Arg[] | undefined, body: SyntaxNode, scope: Scope): undefined {
    for (const item of items ?? scope.parameters ?? [UNKNOWN]) {
      scope.variables.set(name, [item]);
      this.visit(body, scope);
    }
  }

  /** `… | while read f` is a loop over the lines. */
  private whileLoop(node: While, scope: Scope): string | undefined {
    const test = node.clause.commands[0]?.command;
    if (test?.type === 'Command' && test.name?.value === 'read' && scope.input !== undefined) {
      const [name, ...more] = readOptions(this.words(test.args, scope), '-d').operands;
      const lines = scope.input.split(/[\n\0]/).filter(Boolean);
      if (name && more.length === 0) return this.loop(name.text, lines.map(plain), node.body, scope);
    }
    this.children(node, scope);
    return undefined;
  }

  private expansions(scope: Scope): Expansions {
    return { variable: (name) => scope.variable(name), run: (node) => this.visit(node, scope) };
  }

  private words(words: readonly (Word | Assignment)[], scope: Scope): Arg[] {
    return words.flatMap((word) => {
      if (word.type === 'Assignment') return plain(this.assign(word, scope));
      return expandWord(word, this.expansions(scope)).flatMap((arg) => {
        const matches =
          arg.known && arg.pattern && scope.cwd && this.surroundings.matchesOf(arg.pattern, scope.cwd);
        if (!matches) return arg;
        return (matches.length > 0 ? matches : [arg.text]).map(plain);
      });
    });
  }

  private assign({ name, value, append, index }: Assignment, scope: Scope): string {
    const values =
      value.type === 'Word'
        ? expandWord(value, this.expansions(scope), true)
        : this.words(value.elements, scope);
    scope.variables.set(name, append || index ? [UNKNOWN] : values);
    return name;
  }

  /** Adds a step for each file written, and gives the input. */
  private redirect(redirects: readonly Redirection[], scope: Scope): string | undefined {
    let { input } = scope;
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') {
        const { parts, text } = redirect.body;
        input = parts ? textsOf(expandParts(parts, this.expansions(scope), true)).join(' ') : text;
        continue;
      }
      const args = this.words(redirect.target ? [redirect.target] : [], scope);
      const target = textsOf(args).join(' ');
      const noFile = redirect.operator === '>&' ? /^(\d*-?$|\/dev\/)/ : /^(\/dev\/|>\()/;
      if (redirect.type === 'HereString') input = args.every((arg) => arg.known) ? target : undefined;
      else if (redirect.operator.startsWith('<')) input = undefined;
      else if (!noFile.test(target)) {
        const program = redirect.operator.endsWith('>>') ? '>>' : '>';
        this.steps.push({ program, args, cwd: scope.cwd, env: {}, input: undefined });
      }
    }
    return input;
  }

  private command(node: Command, scope: Scope): string | undefined {
    const words = this.words(node.name ? [node.name, ...node.args] : [], scope);
    const input = this.redirect(node.redirects, scope);
    const env = { ...scope.env };
    for (const setting of node.prefix.filter((item) => item.type === 'Assignment')) {
      const holder = node.name ? scope.fork() : scope;
      env[this.assign(setting, holder)] = textsOf(holder.variable(setting.name) ?? []).join(' ');
    }
    const [name, ...args] = words;
    if (!name) return '';
    const body = scope.functions.get(name.text);
    if (!body) return this.run(stepOf(words, { cwd: scope.cwd, env, input }), scope);
    const { parameters } = scope;
    scope.parameters = args;
    const output = this.visit(body, scope);
    scope.parameters = parameters;
    return output;
  }

  private run(step: Step, scope: Scope): string | undefined {
    if (++this.nodes > MAX_NODES) throw new RangeError('the command has too many parts');
    if (scope.follow(step)) return '';
    const inner = unwrap(step, this.surroundings);
    if (inner) {
      const outputs = inner.map((wrapped) => this.run(wrapped, scope));
      return outputs.length === 1 ? outputs[0] : undefined;
    }
    const { program, args, cwd, env, input } = step;
    if (program === 'eval') return this.script(textsOf(args).join(' '), scope);
    if (program === 'trap' && args[0]) return this.script(args[0].text, scope.fork());
    const alias = program === 'git' ? this.surroundings.aliasOf(step) : undefined;
    if (alias !== undefined) return this.script(alias, scope.fork());
    if (SHELLS.has(program)) {
      const options = readOptions(args, '-o -O', { stopAtOperand: true });
      const [first, , ...parameters] = options.operands;
      const text = options.has('-c') ? first?.text : first ? undefined : input;
      const child = Object.assign(new Scope(cwd), { env: { ...env }, parameters });
      for (const [name, value] of Object.entries(env)) {
        if (!/[$`\u2026]/.test(value)) child.variables.set(name, [plain(value)]);
      }
      if (text !== undefined) return this.script(text, child);
    }
    this.steps.push(step);
    return evidentOutputOf(step) ?? this.surroundings.outputOf(step);
  }
}

function evidentOutputOf({ program, args, cwd, input }: Step): string | undefined {
  if (program === 'pwd') return cwd;
  if (program === 'cat' && args.length === 0) return input;
  if (!args.every((arg) => arg.known && !arg.pattern)) return undefined;
  const texts = textsOf(args);
  if (program === 'echo' && !texts[0]?.startsWith('-')) return `${texts.join(' ')}\n`;
  return program === 'printf' && texts[0] === '%s\\n' ? `${texts.slice(1).join('\n')}\n` : undefined;
}
