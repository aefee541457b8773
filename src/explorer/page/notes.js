// The chart shows notes too, so their Spanish is kept with it. The server sends that file in the place
// of this one, which is here for editors and type checkers.

export { NOTES } from "../../builtin/chart/notes.js";
