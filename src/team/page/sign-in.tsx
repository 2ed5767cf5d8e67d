import type { VNode } from 'preact';
import { Field, Problem } from './parts.tsx';

export function SignIn({ problem, signIn }: { problem: string; signIn(token: string): void }): VNode {
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    signIn(String(new FormData(event.target as HTMLFormElement).get('token')).trim());
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={onSubmit}>
        <h1>
          <img src="icon.svg" alt="" /> Team Board
        </h1>
        <Field label="Token">
          <input
            name="token"
            type="password"
            autocomplete="current-password"
            required
            ref={(input) => input?.focus()}
          />
        </Field>
        <Problem text={problem && `Signed out: ${problem}.`} />
        <button class="primary">Sign in</button>
        <p class="quiet">
          The server showed the owner's token at its first start. If it is lost, run{' '}
          <code>majordomus serve --reset-owner-token</code>.
        </p>
      </form>
    </main>
  );
}
