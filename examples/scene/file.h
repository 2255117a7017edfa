/* Playing and drawing a JSON scene. */
#ifndef WEFT_EXAMPLES_SCENE_FILE_H
#define WEFT_EXAMPLES_SCENE_FILE_H

/* A main function, with the options that the examples share. */
int play_scene_file(int argc, char **argv);

#endif
