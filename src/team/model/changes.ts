import { isDeepStrictEqual } from 'node:util';

/** The entries that were given. Those named in `clearable` may be given as null. */
export function given<T extends object, Kept extends keyof T = never>(
  input: T,
  ...clearable: Kept[]
): { [Key in keyof T]?: Key extends Kept ? T[Key] : NonNullable<T[Key]> } {
  const isGiven = ([key, value]: [string, unknown]): boolean =>
    value === null ? clearable.includes(key as Kept) : value !== undefined;
  return Object.fromEntries(Object.entries(input).filter(isGiven)) as never;
}

/** The wanted values that are not so already. */
export function differences<T extends object>(old: T, wanted: NoInfer<Partial<T>>): Partial<T> {
  const differs = ([key, value]: [string, unknown]): boolean =>
    !isDeepStrictEqual(value, old[key as keyof T]);
  return Object.fromEntries(Object.entries(wanted).filter(differs)) as Partial<T>;
}
