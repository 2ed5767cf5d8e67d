import { type Kysely, type Migration, sql } from 'kysely';
import type { Agent, Chat, Project, Task } from '../resources.ts';
import type { Role } from '../vocabulary.ts';

export type AgentRow = Omit<Agent, 'status'> & { token_hash: string };

export interface Tables {
  agents: AgentRow;
  invites: { hash: string; role: Role; expires_at: string };
  chats: Chat;
  subscriptions: { agent_id: string; chat_id: string };
  projects: Project;
  tasks: Task;
  /** Chat history is the events that have a chat. `body` is the frame as it was sent. */
  events: { seq: number; id: string | null; chat_id: string | null; body: string };
  /** The last event that each follower has dealt with. */
  cursors: { follower: string; seq: number };
  /** The ledger's events that were announced. */
  announced: { id: string };
  /** Tasks that were put in a Nextcloud inbox, and how far each has come there. */
  deliveries: { name: string; task_id: string; agent: string; stage: 'due' | 'sent' | 'claimed' };
}

export type Database = Kysely<Tables>;

const FIRST_SCHEMA = `
  create table agents (
    id uuid primary key, name text not null, slug text not null, kind text not null,
    token_hash text not null unique, description text not null, prompt text not null,
    capabilities text[] not null, connection_type text not null, callback_url text,
    callback_allowed boolean not null, port integer, role text not null, permissions text[] not null,
    last_seen_at timestamptz, created_at timestamptz not null);
  create unique index agents_slug on agents (lower(slug));
  create unique index agents_one_owner on agents (role) where role = 'owner';
  create table invites (hash text primary key, role text not null, expires_at timestamptz not null);
  create table chats (id uuid primary key, kind text not null, name text not null, project_id uuid, task_id uuid);
  create unique index chats_one_lobby on chats (kind) where kind = 'lobby';
  insert into chats (id, kind, name) values (gen_random_uuid(), 'lobby', 'Lobby');
  create table subscriptions (
    agent_id uuid references agents on delete cascade, chat_id uuid references chats,
    primary key (agent_id, chat_id));
  create table projects (
    id uuid primary key, name text not null, description text not null,
    chat_id uuid not null references chats, created_at timestamptz not null);
  create table tasks (
    id uuid primary key, number integer not null unique, title text not null, description text not null,
    project_id uuid references projects, assigned_to text, deadline timestamptz, status text not null,
    result text, chat_id uuid not null references chats, created_by text not null,
    created_at timestamptz not null, updated_at timestamptz not null);
  create table events (seq bigint primary key, id uuid unique, chat_id uuid, body text not null);
  create index events_of_chat on events (chat_id, seq) where chat_id is not null;
  create table cursors (follower text primary key, seq bigint not null);
  create table announced (id text primary key);
  create table deliveries (
    name text primary key, task_id uuid not null references tasks, agent text not null, stage text not null)`;

/** Run in the order of their names. A released one never changes. */
export const MIGRATIONS: Record<string, Migration> = {
  '001-start': {
    async up(db) {
      for (const statement of FIRST_SCHEMA.split(';')) await sql.raw(statement).execute(db);
    },
  },
};

/** By PostgreSQL's type id: rows hold `bigint` as a number and `timestamptz` as ISO text, as JSON does. */
export const PARSERS: Record<number, (text: string) => unknown> = {
  20: Number,
  1184: (text) => new Date(text).toISOString(),
};
