/*
 * The first and only service of the guest that bochs.sh boots. It runs each line of /programs with
 * the environment in /environment, reports on the second serial port, and turns the machine off.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/io.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { SHUTDOWN_PORT = 0x8900, CANNOT_RUN = 126, SIGNALLED = 128 };

/* Raw, so that a newline stays one byte. */
static void print_to_serial_port(const char *path)
{
    const int port = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK);
    struct termios settings;

    if (port < 0 || tcgetattr(port, &settings) != 0) {
        perror(path);
        return;
    }
    cfmakeraw(&settings);
    settings.c_cflag |= CLOCAL;
    cfsetspeed(&settings, B115200);
    tcsetattr(port, TCSANOW, &settings);
    fcntl(port, F_SETFL, 0);
    dup2(port, STDOUT_FILENO);
    dup2(port, STDERR_FILENO);
}

static void for_each_line(const char *path, void (*use)(char *line))
{
    FILE *const file = fopen(path, "re");
    char line[4096];

    if (!file) {
        perror(path);
        return;
    }
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        use(line);
    }
    fclose(file);
}

static void set_variable(char *assignment)
{
    const char *const name = strsep(&assignment, "=");
    setenv(name, assignment ? assignment : "", 1);
}

static void run(char *program)
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        execl(program, program, (char *)NULL);
        perror(program);
        _exit(CANNOT_RUN);
    }
    if (child < 0 || waitpid(child, &status, 0) != child)
        status = CANNOT_RUN;
    else
        status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
    dprintf(STDOUT_FILENO, "%s %s (exit status: %d)\n", status ? "FAIL" : "PASS", program, status);
}

static void turn_off(void)
{
    tcdrain(STDOUT_FILENO);
    usleep(20000); /* the last byte is still in the UART */
    ioperm(SHUTDOWN_PORT, 1, 1);
    for (const char *letter = "Shutdown"; *letter; letter++)
        outb((unsigned char)*letter, SHUTDOWN_PORT);
}

int main(void)
{
    mount("dev", "/dev", "devtmpfs", 0, NULL);
    mount("proc", "/proc", "proc", 0, NULL);
    mount("sys", "/sys", "sysfs", 0, NULL);
    print_to_serial_port("/dev/ttyS1");
    for_each_line("/environment", set_variable);
    for_each_line("/programs", run);
    turn_off();
    return 0;
}
