import type { Numbered } from '../events.ts';

const MAX_LENGTH = 4096;

/** A part of an event's text that fits in one Telegram message. */
interface Piece {
  text: string;
  /** The length of the sender's name and icon, which are bold so that no text can pass for them. */
  bold: number;
  /** The last event that is wholly sent once this piece is. */
  through: number;
}

export interface GroupMessage {
  text: string;
  entities: { type: 'bold'; offset: number; length: number }[];
  through: number;
}

export interface Relayed {
  /** The bridge's own id: what it sent is not sent back. */
  agentId: string;
  chats: string[];
}

/** What the group is told of these events, in as few messages as hold it. */
export function groupMessages(events: Numbered[], relayed: Relayed): GroupMessage[] {
  const messages: GroupMessage[] = [];
  for (const { text, bold, through } of events.flatMap((event) => piecesOf(event, relayed))) {
    let message = messages.at(-1);
    if (message && message.text.length + 1 + text.length <= MAX_LENGTH) message.text += '\n';
    else messages.push((message = { text: '', entities: [], through }));
    if (bold > 0) message.entities.push({ type: 'bold', offset: message.text.length, length: bold });
    message.text += text;
    message.through = through;
  }
  return messages;
}

function piecesOf(event: Numbered, relayed: Relayed): Piece[] {
  const [head, body] = lineOf(event, relayed) ?? [];
  if (!head) return [];
  const texts = split(`${head} ${body}`).filter((text) => text.trim() !== '');
  return texts.map((text, index) => ({
    text,
    bold: index === 0 ? head.length : 0,
    through: index === texts.length - 1 ? event.seq : event.seq - 1,
  }));
}

function lineOf(event: Numbered, { agentId, chats }: Relayed): [head: string, body: string] | undefined {
  if (event.event === 'system.notification' && event.type === 'task_status_changed')
    return ['⚙️', event.message];
  if (event.event !== 'chat.message' || event.sender_id === agentId || !chats.includes(event.chat_id)) return;
  if (event.sender_type === 'system') return ['⚙️', event.content];
  return [
    `${event.sender_type === 'agent' ? '🤖' : '👤'} ${event.sender_name.replace(/\s+/g, ' ')}:`,
    event.content,
  ];
}

/** Telegram counts UTF-16 units, and refuses half of a surrogate pair. */
function split(text: string): string[] {
  const parts = [''];
  for (const char of Buffer.from(text).toString()) {
    if (parts.at(-1)!.length + char.length > MAX_LENGTH) parts.push('');
    parts[parts.length - 1] += char;
  }
  return parts;
}
