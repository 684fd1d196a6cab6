/** How many more round and angle brackets a piece of a demangled name opens than it closes. */
export function bracketsOpenedIn(text: string): number {
  const plain = text.replaceAll(/operator[<>=]+|->/g, '');
  return plain.split(/[(<]/).length - plain.split(/[)>]/).length;
}
