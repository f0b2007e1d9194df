// The provider's accounts, which the Python client reads too.

import { readFileSync } from "node:fs";

export interface Person {
  id: string;
  /** What the provider adds to this person's tokens. */
  claims: Record<string, unknown>;
  /** What the toolbox's policy gives this person. */
  tools: string[];
}

const file = new URL("../../oauth/people.json", import.meta.url);

export const people: Person[] = JSON.parse(readFileSync(file, "utf8"));
