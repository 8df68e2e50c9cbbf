export type FileInfo = {
  fileId: string;
  filename: string;
  mimeType: string;
  size: number;
  /** The step that wrote it. Absent for an upload. */
  stepName?: string;
};
