// A worker marks the stretches of its output that the supervisor is to drop. It cannot redirect them itself: on
// Windows that would close the handle which the driver prints to. It also marks whose code is running, in case it dies there.

/** Unicode keeps these characters for a program's own use. */
export const muteMarks = { from: '\ufdd0', until: '\ufdd1' };
export const hostCodeMarks = { entered: '\ufdd2', left: '\ufdd3', subject: '\ufdd4', other: '\ufdd5' };

const anyMark = /([\ufdd0-\ufdd5])/;

export class MuteFilter {
  private isMuted = false;
  isInHostCode = false;
  /** In a comparison, whether it is the subject's turn. */
  isSubjects = false;
  /** The end of what the running host function has printed, muted or not. */
  hostWords = '';

  admit(text: string): string {
    let heard = '';
    for (const piece of text.split(anyMark)) {
      if (piece === muteMarks.from || piece === muteMarks.until) this.isMuted = piece === muteMarks.from;
      else if (piece === hostCodeMarks.subject || piece === hostCodeMarks.other)
        this.isSubjects = piece === hostCodeMarks.subject;
      else if (anyMark.test(piece)) [this.isInHostCode, this.hostWords] = [piece === hostCodeMarks.entered, ''];
      else {
        this.hostWords = (this.hostWords + piece).slice(-300);
        if (!this.isMuted) heard += piece;
      }
    }
    return heard;
  }
}
