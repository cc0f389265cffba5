// Checks what comes from the viewer's page. It is apart from the protocol so that the page needs no zod.
import * as z from 'zod';
import type { Followed, FromViewer } from './viewer-protocol';

const length = z.number().positive();

export const followedSchema: z.ZodType<Followed> = z.object({ file: z.string(), kernel: z.string().optional() });

export const fromViewerSchema: z.ZodType<FromViewer> = z.union([
  z.object({ type: z.enum(['ready', 'frameDrawn', 'play', 'pause', 'step', 'soup', 'choosePattern']) }),
  z.object({ type: z.literal('speed'), speed: z.number().min(0) }),
  z.object({
    type: z.literal('view'),
    view: z.object({ x: z.number(), y: z.number(), width: length, height: length, pixelsPerCell: length }),
  }),
]);
