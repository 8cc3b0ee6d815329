/* A log-log scatter of predicted against measured finish times, a colour per family. */
#include "cli/compare.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LEFT = 70, TOP = 20, SIDE = 460, WIDTH = 700, HEIGHT = 540, MOST_LEGEND_ROWS = 22 };

/* Okabe and Ito's palette, which colour-blind readers can tell apart. */
static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                      "#cc79a7", "#56b4e9", "#000000", "#999999"};

/* Ticks run 1, 2, 5, 10, 20 and on, from tick 0 at one microsecond. Both axes share them. */
typedef struct {
    int low, high;
} ticks;

static double tick_us(int tick) {
    static const double steps[] = {1, 2, 5};
    const int decade = (int)floor(tick / 3.0);
    return steps[tick - 3 * decade] * pow(10, decade);
}

static double visible(double us) {
    return fmax(us, 1e-3);
}

static ticks range_of(const cli_comparison *comparisons, size_t count) {
    double low = INFINITY, high = 0;
    for (const cli_comparison *it = comparisons; it < comparisons + count; it++) {
        for (const cli_finish *k = it->kernels; k < it->kernels + it->kernel_count; k++) {
            low = fmin(low, visible(fmin(k->model_us, k->recorded_us)));
            high = fmax(high, visible(fmax(k->model_us, k->recorded_us)));
        }
    }
    ticks range = {3 * (int)floor(log10(low)), 0};
    while (tick_us(range.low + 1) <= low) range.low++;
    for (range.high = range.low + 1; tick_us(range.high) < high;) range.high++;
    return range;
}

static double along(ticks range, double us) {
    return SIDE * log(visible(us) / tick_us(range.low)) /
           log(tick_us(range.high) / tick_us(range.low));
}

static void put_text(FILE *svg, const char *text) {
    for (; *text != '\0'; text++) {
        if (*text == '<' || *text == '>' || *text == '&')
            fprintf(svg, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? '?' : *text, svg);
    }
}

static void draw_axes(FILE *svg, ticks range) {
    for (int tick = range.low; tick <= range.high; tick += (range.high - range.low) / 12 + 1) {
        const double us = tick_us(tick);
        const double x = LEFT + along(range, us), y = TOP + SIDE - along(range, us);
        fprintf(svg, "<path d='M%.1f %dv%dM%d %.1fh%d' stroke='#ddd'/>\n", x, TOP, SIDE, LEFT, y,
                SIDE);
        fprintf(svg, "<text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n", x, TOP + SIDE + 18,
                us);
        fprintf(svg, "<text x='%d' y='%.1f' text-anchor='end'>%g</text>\n", LEFT - 6, y + 4, us);
    }
    fprintf(svg, "<path d='M%d %dl%d -%d' stroke='#888'/>\n", LEFT, TOP + SIDE, SIDE, SIDE);
    fprintf(svg,
            "<text x='%d' y='%d' text-anchor='middle'>measured end of kernel, &#181;s</text>\n",
            LEFT + SIDE / 2, TOP + SIDE + 44);
    fprintf(svg,
            "<text transform='translate(18 %d) rotate(-90)' text-anchor='middle'>simulated end of "
            "kernel, &#181;s</text>\n",
            TOP + SIDE / 2);
}

static void draw_points(FILE *svg, ticks range, const cli_comparison *it, const char *colour) {
    for (const cli_finish *k = it->kernels; k < it->kernels + it->kernel_count; k++) {
        fprintf(svg, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s' opacity='.6'><title>",
                LEFT + along(range, k->recorded_us), TOP + SIDE - along(range, k->model_us),
                colour);
        put_text(svg, it->name);
        fputs(": ", svg);
        put_text(svg, k->name);
        fputs("</title></circle>\n", svg);
    }
}

typedef struct {
    const cli_comparison *comparisons;
    size_t count;
} scatter;

static void draw(const void *what, FILE *svg) {
    const cli_comparison *comparisons = ((const scatter *)what)->comparisons;
    const size_t count = ((const scatter *)what)->count;
    const ticks range = range_of(comparisons, count);
    fprintf(
        svg,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
        "font-size='13'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
        WIDTH, HEIGHT);
    draw_axes(svg, range);
    size_t families = 0;
    for (size_t i = 0; i < count; i++) {
        const bool first = i == 0 || strcmp(comparisons[i].family, comparisons[i - 1].family) != 0;
        families += first;
        const char *colour = colours[(families - 1) % (sizeof colours / sizeof *colours)];
        draw_points(svg, range, &comparisons[i], colour);
        if (!first || families > MOST_LEGEND_ROWS) continue;
        fprintf(svg, "<text x='%d' y='%zu'><tspan fill='%s'>&#9679;</tspan> ", LEFT + SIDE + 20,
                TOP + 20 * families, colour);
        put_text(svg, comparisons[i].family);
        fputs("</text>\n", svg);
    }
    fputs("</svg>\n", svg);
}

ctas_status cli_compare_plot(const cli_comparison *comparisons, size_t count, const char *path,
                             ctas_error *error) {
    return cli_save(path, draw, &(scatter){comparisons, count}, error);
}
