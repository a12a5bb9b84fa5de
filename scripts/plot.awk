# Draws the table of block compression in docs/performance.md: a line from each peer to Multum.
function across(speed) { return 150 + 170 * log(speed) / log(10) }
function up(decibels) { return 680 - 25 * (decibels - 32) }

BEGIN {
    FS = " *[|] *"
    print "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 860 730' font-family='sans-serif' font-size='11'>"
    print "<rect width='860' height='730' fill='white'/>"
    print "<text x='8' y='18' font-size='13'>mean PSNR in dB: from the peer (hollow) to Multum (filled)</text>"
    print "<text x='330' y='724' font-size='13'>million texels a second, one core</text>"
    for (speed = 1; speed <= 1000; speed *= 10)
        printf "<path d='M%d 30V690' stroke='#ddd'/><text x='%d' y='704'>%d</text>\n", across(speed), across(speed) - 6, speed
    for (level = 35; level <= 55; level += 5)
        printf "<path d='M36 %dH850' stroke='#ddd'/><text x='14' y='%d'>%d</text>\n", up(level), up(level) + 4, level
}

/^## / { inside = /Block compression/ }

inside && $3 ~ /^(fast|default|best)$/ {
    if ($2 != "") {
        format = $2
        color = "hsl(" (hue += 137) % 360 ",70%,35%)"
    }
    x = across($9); y = up($6); peer_x = across($10); peer_y = up($6 - $7)
    printf "<g stroke='%s' fill='%s'><path d='M%d %dL%d %d'/>", color, color, peer_x, peer_y, x, y
    printf "<circle cx='%d' cy='%d' r='4' fill='white'/><circle cx='%d' cy='%d' r='4'/>", peer_x, peer_y, x, y
    printf "<text x='%d' y='%d' stroke='none'>%s %s</text></g>\n", x + 7, y + (format ~ /8x8/ ? 17 : format == "BC5" ? -19 : format == "BC7" ? -6 : $3 == "fast" ? 12 : -3), format, $3
}

END { print "</svg>" }
