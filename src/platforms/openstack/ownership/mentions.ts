/** How the installer ends an infraID: five characters that spell no word. */
import { NO_WORD } from "../../shared/machine-names.js";
export const RANDOM_END = `-${NO_WORD}`;

/**
 * Finds these IDs in free text, as whole words that do not go on to make a longer cluster's ID. An ID with no random
 * end, such as `prod`, turns up by chance, and is not looked for.
 */
export function mentionOf(ids: readonly string[]): (text: string) => string | undefined {
  const telling = ids.filter((id) => /^[\w-]+-[a-z0-9]{5}$/.test(id));
  const pattern = new RegExp(`(?<![a-z0-9])(${telling.join("|")})(?![a-z0-9]|(?:${RANDOM_END}|-\\d+)(?![a-z0-9]))`);
  return (text) => (telling.length > 0 ? pattern.exec(text)?.[1] : undefined);
}
