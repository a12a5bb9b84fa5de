/* The `multum` program: picks the command and runs it. */
#include "cli.h"

#include <signal.h>
#include <string.h>

static const command *const commands[] = {
    &bake_command, &info_command, &extract_command, &render_command, &audit_command,
    &view_command, NULL};

const char *program_name;

static void print_help(FILE *stream) {
    fputs(
        "Multum bakes textures that look right at every distance.\n\nUsage: multum COMMAND ...\n\n",
        stream);
    for (int i = 0; commands[i]; i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  multum bake photo.png -o photo.ktx2\n"
          "  multum info photo.ktx2\n"
          "  multum extract photo.ktx2 --level 3 -o level3.png\n"
          "  multum render photo.ktx2 -o floor.png\n"
          "\n`multum COMMAND --help` lists a command's options; `multum --version` gives the "
          "version.\n"
          "Exit status: 0 done, 1 failed, 2 wrong usage, 3 the audit has findings.\n",
          stream);
}

static const command *find_command(const char *name) {
    for (int i = 0; commands[i]; i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    usage_error("there is no command '%s'; `multum --help` lists them", name);
}

static int run(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        if (argc > 2)
            print_command_help(find_command(argv[2]));
        else
            print_help(stdout);
        return EXIT_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("multum " MULTUM_VERSION);
        return EXIT_DONE;
    }
    multum_context context = {.command_line_errors = true};
    const invocation call = {
        .command = find_command(argv[1]),
        .argc = argc - 1,
        .argv = argv + 1,
        .context = &context,
    };
    return call.command->run(&call);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then a write error like any other */
    program_name = argv[0];
    int status = run(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE) {
        print_error("cannot write to standard output");
        status = EXIT_FAILED;
    }
    resume_interrupt();
    return status;
}
